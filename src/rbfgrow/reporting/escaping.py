"""Keeping plain text plain in Markdown, CSV, HTML and LaTeX.

A label is a user's text, and TeX runs what it is given. So only a small grammar counts as maths:
symbols, scripts, accents, fonts and fractions. Anything else between dollars stays text.
"""

# ruff: noqa: RUF001 (look-alike characters are what this file is about)

import html
import re
import unicodedata

# Browsers would break these after the minus sign, or around the relation.
_UNBROKEN = re.compile(r"\bp (?:=|&lt;|&gt;|≤) \d+(?:\.\d+)?(?:e-?\d+)?|\b\d[\d.]*e-\d+")

_GREEK_NAMES = """alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa
    lambda mu nu xi pi rho sigma varsigma tau upsilon varphi phi chi psi omega
    Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεϵζηθϑικλμνξπρσςτυφϕχψωΓΔΘΛΞΠΣΥΦΨΩ", strict=True))
_MACROS = """ell infty partial nabla times cdot pm mp div ast star circ bullet dagger prime top
    perp le leq ge geq ne neq ll gg approx sim simeq equiv propto in to rightarrow leftarrow uparrow
    downarrow cup cap oplus otimes odot mid ldots cdots dots langle rangle sum prod int log ln exp
    sin cos tanh min max , ; ! % { } |"""
_OF_ONE = "mathrm mathbf mathit mathsf mathtt mathcal hat widehat bar overline tilde vec dot sqrt"
_ARGUMENT_COUNTS = {
    **dict.fromkeys([*GREEK, *_MACROS.split()], 0),
    **dict.fromkeys([*_OF_ONE.split(), "text", "textrm", "operatorname", "mathbb"], 1),
    "boldsymbol": 1,
    "frac": 2,
}
# These need amsmath or amssymb, which a paper may not load.
_KERNEL_FORMS = {
    **dict.fromkeys([r"\text", r"\textrm", r"\operatorname"], r"\mathrm"),
    **dict.fromkeys([r"\mathbb", r"\boldsymbol"], r"\mathbf"),
}
# Pandoc's rule, which leaves "$5 to $10" alone: no space inside a dollar, no digit after the last.
_SPAN = re.compile(r"\$(?! )([^$]{1,200})(?<! )\$(?!\d)")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|'+|[^ ]")
_PLAIN = re.compile(r"[A-Za-z0-9+\-=<>()\[\]/|.,:;!*]")

# Sets a character if the engine and its font have it, and else its code, as in [U+4E2D].
# pdfTeX finds Latin letters and punctuation in the T1 encoding; other scripts need XeTeX or LuaTeX.
CHARACTER_MACRO = r"""\ifdefined\rbfchar\else\protected\gdef\rbfchar#1#2{{\def\shown{[U+#1]}%
  \ifdefined\Umathchar \iffontchar\font"#1 \def\shown{#2}\fi
  \else\ifcsname u8:\detokenize{#2}\endcsname
    \ifnum\ifnum"#1<"250 1\else\ifnum"#1>"1DFF 1\else0\fi\fi=1
      \def\shown{\fontencoding{T1}\selectfont#2}\fi\fi\fi\shown}}\fi"""

# Only the LaTeX kernel's symbols, so that a table needs no font package.
_SYMBOLS = {
    **{letter: "\\" + name for name, letter in GREEK.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", (rf"\mathrm{{{c}}}" for c in "ABEZHIKMNOPTXo"), strict=True)),
    **{raised: f"^{{{c}}}" for raised, c in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-", strict=True)},
    **{lowered: f"_{{{digit}}}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{"±": r"\pm", "µ": r"\mu", "×": r"\times", "·": r"\cdot", "−": "-", "°": r"^\circ"},
    **{"≈": r"\approx", "≠": r"\neq", "≤": r"\leq", "≥": r"\geq", "∞": r"\infty", "√": r"\surd"},
    **{"→": r"\rightarrow", "←": r"\leftarrow", "↑": r"\uparrow", "↓": r"\downarrow"},
    **{"†": r"\dagger", "‡": r"\ddagger", "ℓ": r"\ell", "∼": r"\sim", "≡": r"\equiv"},
    **{"✗": r"\times", "●": r"\bullet", "○": r"\circ", "◐": r"\odot", "◇": r"\diamond"},
    **{"△": r"\bigtriangleup", "▽": r"\bigtriangledown"},
    "✓": r"\ifdefined\checkmark\checkmark\else\surd\fi",
    "▲": r"\ifdefined\blacktriangle\blacktriangle\else\uparrow\fi",
    "▼": r"\ifdefined\blacktriangledown\blacktriangledown\else\downarrow\fi",
    "◆": r"\ifdefined\blacklozenge\blacklozenge\else\star\fi",
}
_SPELLINGS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # options of a preceding \\
    **{character: f"${command}$" for character, command in _SYMBOLS.items()},
    **{character: character for character in "ßæÆœŒøØłŁı¡¿§–—‘’“”…"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"{`}",  # after ! or ? it would make a ligature
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def one_line(text: str) -> str:
    """`text` with single spaces in place of line breaks and control characters."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def escape_html(text: str) -> str:
    """`text` as the content of an element, not of an attribute. A p-value stays on one line."""
    return _UNBROKEN.sub(r'<span class="whole">\g<0></span>', html.escape(text))


def escape_markdown(text: str) -> str:
    """`text` on one line, with nothing that Markdown would read as markup."""
    # An underscore inside a word is never emphasis, and column names are full of them.
    marked = re.sub(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return html.escape(marked, quote=False)


def escape_csv(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it as a formula."""
    is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text)
    runs = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if runs and not is_number else text


def split_maths(text: str) -> list[tuple[str, bool]]:
    """The pieces of `text`, each with whether it is maths. Maths keeps its dollars."""
    pieces, start = [], 0
    for span in _SPAN.finditer(text):
        tokens = _TOKEN.findall(span[1])[::-1]
        if _take_formula(tokens) and not tokens:
            maths = _TOKEN.sub(lambda token: _KERNEL_FORMS.get(token[0], token[0]), span[0])
            pieces += [(text[start : span.start()], False), (maths, True)]
            start = span.end()
    return [*pieces, (text[start:], False)]


def _take_formula(tokens: list[str]) -> bool:
    """Pop atoms and their scripts from the reversed `tokens`, up to a closing brace."""
    scripts: set[str] = set()
    while tokens and tokens[-1] != "}":
        if tokens[-1].startswith("'") and "^" not in scripts:  # primes are a superscript
            tokens.pop()
            scripts.add("^")
        elif tokens[-1] in ("^", "_"):
            script = tokens.pop()
            upright = tokens[-1:] in ([r"\mathrm"], [r"\text"])  # as in x_\mathrm{max}
            if script in scripts or not (_take_atom if upright else _take_argument)(tokens):
                return False
            scripts.add(script)
        elif _take_atom(tokens):
            scripts.clear()
        else:
            return False
    return True


def _take_atom(tokens: list[str]) -> bool:
    token = tokens.pop()
    if token == "{":
        return _take_formula(tokens) and bool(tokens) and tokens.pop() == "}"
    if token.startswith("\\") and token[1:] in _ARGUMENT_COUNTS:
        return all(_take_argument(tokens) for _ in range(_ARGUMENT_COUNTS[token[1:]]))
    return bool(_PLAIN.fullmatch(token))


def _take_argument(tokens: list[str]) -> bool:
    """A group or one simple symbol: TeX takes no other macro without braces."""
    if not tokens:
        return False
    token = tokens[-1]
    simple = token[1:] in (*GREEK, "ell", "infty", "star", "ast", "top", "circ", "prime", "dagger")
    return (simple or token in "{*+-" or token.isalnum()) and _take_atom(tokens)


def escape_latex(text: str) -> str:
    """`text` on one line. Simple maths between dollars is kept, and all else is set as it reads.

    If the result uses `\\rbfchar`, CHARACTER_MACRO must come before it.
    """
    pieces = split_maths(unicodedata.normalize("NFC", one_line(text)))
    return "".join(
        piece if is_maths else re.sub(r"-(?=-)", "-{}", "".join(map(_spell, piece)))
        for piece, is_maths in pieces
    )


def _spell(character: str) -> str:
    if character in _SPELLINGS or character.isascii():
        return _SPELLINGS.get(character, character)
    if unicodedata.category(character) == "Cf":  # invisible, such as a soft hyphen
        return ""
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if not (letter.isascii() and letter.isalpha() and accents and set(accents) <= _ACCENTS.keys()):
        return rf"\rbfchar{{{ord(character):04X}}}{{{character}}}"
    if character < "\u0180":  # every engine reads these as they are
        return character
    for accent in accents:
        letter = rf"\{_ACCENTS[accent]}{{{letter}}}"
    return letter
