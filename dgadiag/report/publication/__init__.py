"""All that is for people and papers: tables in three more formats, figures, and the page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from dgadiag.report import figures
from dgadiag.report.publication import markup, stage_tables
from dgadiag.report.publication.page import Section, page
from dgadiag.report.publication.sensitivity_tables import bias_tables, sensitivity_tables
from dgadiag.report.publication.statistical_tables import statistical_tables
from dgadiag.report.publication.workbook import workbook
from dgadiag.report.scope import Scope, scopes_of
from dgadiag.report.tables import Analysis

File = tuple[str, bytes]  # Its path in the folder, and its content.
TIME_PAGE = "sensitivity/time.html"
STAGES = {
    "select": ("Feature selection", stage_tables.selection_tables),
    "train": ("Models", stage_tables.model_tables),
    "classical": ("Classical methods", stage_tables.classical_tables),
}


def publish(analysis: Analysis) -> Iterator[File]:
    """Times differ from run to run, so they have a workbook, a document and a page of their own."""
    scopes, results = scopes_of(analysis), analysis.results
    sections = _filled(section for scope in scopes for section in _sections(scope))
    timed = _filled(map(_time_section, scopes))
    yield from _files(sections, "tables")
    yield from _files(timed, "time")
    if timed:
        yield TIME_PAGE, page("time.html", results, timed)
    time_page = TIME_PAGE if timed else None
    yield "report.html", page("report.html", results, sections, scopes=scopes, time_page=time_page)


def _sections(scope: Scope) -> Iterator[Section]:
    for stage, (title, main_tables) in STAGES.items():
        tables = [*main_tables(scope), *statistical_tables(scope, stage)]
        yield Section(scope, title, tables, figures.pictures(scope, stage))
    tables = [*sensitivity_tables(scope, "fitness"), *bias_tables(scope)]
    yield Section(scope, "Sensitivity and bias", tables, figures.pictures(scope, "sensitivity"))


def _time_section(scope: Scope) -> Section:
    tables = list(sensitivity_tables(scope, "seconds"))
    return Section(scope, "Time by parameter", tables, figures.pictures(scope, "time"))


def _filled(sections: Iterable[Section]) -> list[Section]:
    return [section for section in sections if section.tables]


def _files(sections: Sequence[Section], collection: str) -> Iterator[File]:
    sheets, inputs = {}, []
    for section in sections:
        scope, by_name = section.scope, defaultdict(list)
        for table in section.tables:
            by_name[table.name].append(table)
        for name, tables in by_name.items():
            inputs.append(path := scope.subfolder + name)
            yield f"tables/{path}.md", markup.markdown(tables, scope.source).encode()
            yield f"tables/{path}.tex", markup.latex(tables, scope.source).encode()
            sheets[f"{scope.number or ''} {name}".strip()] = tables, scope.source
        for picture in section.pictures:
            yield f"figures/{scope.subfolder}{picture.name}.png", picture.png
            yield f"figures/{scope.subfolder}{picture.name}.pdf", picture.pdf
    if sheets:
        yield f"tables/{collection}.xlsx", workbook(sheets)
        yield f"tables/{collection}.tex", markup.latex_document(inputs).encode()
