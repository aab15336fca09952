from vlmetrics.cli import run

run()
