"""Parse a Vega expression into nested tuples, each of which starts with its kind."""

import re
from functools import cache

from . import javascript as js

_TOKEN = re.compile(
    r"""\s*(
        (?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?
      | [A-Za-z_$][\w$]*
      | "(?:[^"\\\n\r\u2028\u2029]|\\.)*" | '(?:[^'\\\n\r\u2028\u2029]|\\.)*'
      | [=!]==? | <= | >= | && | \|\| | \+\+ | -- | \S
    )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
_KEYWORDS = {"true": True, "false": False, "null": None}
_LEVELS = ("||", "&&", "== != === !==", "< <= > >=", "+ -", "* / %")
_PRECEDENCE = {symbol: rank for rank, level in enumerate(_LEVELS) for symbol in level.split()}
_END = "<end>"


@cache
def parse(source):
    parser = _Parser(source)
    tree = parser.conditional()
    parser.expect(_END)
    return tree


def _unescape(match):
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)


class _Parser:
    def __init__(self, source):
        self.source = source
        self.tokens = [_END, *reversed(_TOKEN.findall(source))]

    def unexpected(self, token):
        return NotImplementedError(f"unexpected {token} in the expression {self.source}")

    def accept(self, token):
        return self.tokens[-1] == token and self.tokens.pop()

    def expect(self, token):
        if not self.accept(token):
            raise self.unexpected(self.tokens[-1])

    def conditional(self):
        test = self.binary(0)
        if not self.accept("?"):
            return test
        then = self.conditional()
        self.expect(":")
        return ("conditional", test, then, self.conditional())

    def binary(self, lowest):
        left = self.unary()
        while _PRECEDENCE.get(self.tokens[-1], -1) >= lowest:
            symbol = self.tokens.pop()
            left = ("binary", symbol, left, self.binary(_PRECEDENCE[symbol] + 1))
        return left

    def unary(self):
        if self.tokens[-1] in ("-", "+", "!"):
            return ("unary", self.tokens.pop(), self.unary())
        tree = self.primary()
        while True:
            if self.accept("."):
                tree = ("member", tree, ("literal", self.tokens.pop()))
            elif self.accept("["):
                tree = ("member", tree, self.conditional())
                self.expect("]")
            else:
                return tree

    def primary(self):
        token = self.tokens.pop()
        if token == "(":
            tree = self.conditional()
            self.expect(")")
            return tree
        if token == "[":
            return ("array", self.listed(self.conditional, "]"))
        if token == "{":
            return ("object", self.listed(self.entry, "}"))
        if token in _KEYWORDS:
            return ("literal", _KEYWORDS[token])
        if token[0] in "'\"" and len(token) > 1:
            return ("literal", js.from_units(_ESCAPE.sub(_unescape, token[1:-1])))
        if re.match(r"\.?\d", token):
            return ("literal", float(token))
        if not re.match(r"[A-Za-z_$]", token):
            raise self.unexpected(token)
        if self.accept("("):
            return ("call", token, self.listed(self.conditional, ")"))
        return ("name", token)

    def entry(self):
        key = js.string(self.primary()[1])
        self.expect(":")
        return key, self.conditional()

    def listed(self, item, closer):
        items = []
        while not self.accept(closer):
            if items:
                self.expect(",")
            items.append(item())
        return tuple(items)
