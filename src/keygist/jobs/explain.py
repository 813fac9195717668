"""The weights behind one document's headline."""

from typing import Any

from keygist.errors import KeygistError
from keygist.explanation import Explanation
from keygist.io.fields import located, source_document, text_field
from keygist.io.rows import Row, make_row
from keygist.jobs.batching import Document, model_picker
from keygist.jobs.headline import as_read
from keygist.jobs.options import Options, make_options
from keygist.runtime.explaining import replay
from keygist.runtime.writing_model import WritingModel
from keygist.search.draft import Draft
from keygist.search.guidance import Request

_GIVEN_CHARS = 2000


def explain(document: Document, *, given: str | None = None, **options: Any) -> Explanation:
    """Attention, gate and copy weights for the headline of a string or a row.

    The options are `headline`'s, less `count`. With `given`, that text is explained instead.
    """
    return explain_row(make_row(document, 1, ""), given, make_options("explain", options))


def explain_row(row: Row, given: str | None, options: Options) -> Explanation:
    request = Request(row.id, located(row, source_document), located(row, options.guidance().plus))
    model = model_picker("headline", options)(request)
    if not isinstance(model, WritingModel):
        raise KeygistError("`explain` needs one of keygist's own models, not a pretrained one")
    brief = model.brief(as_read(request, model), options.raw)
    if not brief.writer.passage.has_words:
        raise KeygistError(f"{row.place or 'the document'} has no words to explain")
    if given is None:
        return replay(model, brief, model.best_draft(brief, options.beam), row.id)
    keys = model.blueprint.tokenizer.keys(text_field({"given": given}, "given")[: _GIVEN_CHARS + 1])
    if not keys or len(given) > _GIVEN_CHARS:
        raise KeygistError(f"`given` takes a text of 1 to {_GIVEN_CHARS:,} characters")
    draft = brief.writer.extend_all(Draft(), brief.writer.tokens.encode(keys))
    return replay(model, brief, draft, row.id)
