"""XML, checked and rewritten in the narrow form that pyoxigraph reads.

pyoxigraph takes only UTF-8 and double-quoted entities, and accepts a file that was cut short.
"""

from io import BufferedIOBase, BytesIO
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr


class _Copy:
    """Writes elements and text again, each on the line that it came from."""

    def __init__(self, parser: expat.XMLParserType) -> None:
        self.output = BytesIO()
        self._parser = parser
        self._line = 1

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name in ("Ontology", "owl:Ontology") and not self.output.tell():
            _refuse_owl_xml(attributes)
        pairs = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
        # Inside a tag, line breaks add nothing to the text.
        breaks = "\n" * (self._parser.CurrentLineNumber - self._line)
        self._write(f"<{name}{breaks}{pairs}>")

    def end(self, name: str) -> None:
        self._write(f"</{name}>")

    def text(self, text: str) -> None:
        self._write(escape(text, {"\r": "&#13;"}))

    def _write(self, text: str) -> None:
        self._line += text.count("\n")
        self.output.write(text.encode())


def plain_xml(stream: BufferedIOBase) -> BytesIO:
    """The document in UTF-8 with its entities expanded. SyntaxError names a broken line."""
    parser = expat.ParserCreate()
    copy = _Copy(parser)
    parser.StartElementHandler = copy.start
    parser.EndElementHandler = copy.end
    parser.CharacterDataHandler = copy.text
    parser.ExternalEntityRefHandler = _refuse_external
    parser.SkippedEntityHandler = _refuse_external
    try:
        parser.ParseFile(stream)
    except (expat.ExpatError, SyntaxError, LookupError, ValueError) as error:
        # The last two are how expat refuses an encoding.
        cause = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
        raise SyntaxError(f"bad RDF/XML: {cause}", (None, parser.ErrorLineNumber, 0, "")) from None
    copy.output.seek(0)
    return copy.output


def _refuse_external(name: str | None, *_: object) -> int:
    raise SyntaxError(f"the entity &{name}; is in another file, and kgguard fetches nothing")


def _refuse_owl_xml(attributes: dict[str, str]) -> None:
    if "rdf:about" not in attributes:
        raise SyntaxError("this is OWL/XML; save the ontology as RDF/XML or Turtle")
