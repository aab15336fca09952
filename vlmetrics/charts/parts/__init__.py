"""Marks, axes and layout that several charts share."""
