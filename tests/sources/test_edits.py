"""Rows that come back changed in a table that does not roll."""

import pandas as pd
import pytest

import monitor

pytestmark = pytest.mark.quick


def articles(count=12):
    texts = [" ".join(f"word{number}x{at}" for at in range(60)) for number in range(count)]
    return pd.DataFrame({"id": range(1, count + 1), "date": "2020-03-10", "text": texts, "desk": "news"})


def ingest(project, table, more="", file="a.csv", **options):
    """Returns the counts of the ingest."""
    table.to_csv(project.folder / file, index=False)
    source = f'path = "*.csv"\nid = "id"\n{more}'
    project.config.write_text(f'period = "year"\n[[sources]]\n{source}\n[track]\nwords = ["day"]\n')
    return monitor.ingest(project.config, **options).iloc[0]


def stored(project, column="text"):
    return sorted(project.column(f"SELECT {column} FROM documents"))


def cut(table, rows, ending=""):
    return table.assign(text=[text[:100] + ending if at < rows else text for at, text in enumerate(table.text)])


@pytest.mark.parametrize("ending", ["", "…", " Read more on our site."])
def test_an_export_that_cuts_its_texts_short_overwrites_nothing(any_project, ending):
    ingest(any_project, whole := articles())
    with pytest.raises(monitor.InputError, match=r"10 stored texts came back cut to under half, such as '1' in a\.csv"):
        ingest(any_project, cut(whole, 10, ending))
    assert stored(any_project) == sorted(whole.text)
    assert "came back cut" in monitor.status(any_project.config).problems[0]
    assert ingest(any_project, whole).already_there == 12
    assert monitor.status(any_project.config).healthy[0]


def test_a_cap_shows_among_many_short_texts_and_without_their_line_ends(project):
    whole = articles(200)
    whole["text"] = [text.replace(" ", "\n", 2) if at < 10 else text[:90] for at, text in enumerate(whole.text)]
    ingest(project, whole)
    with pytest.raises(monitor.InputError, match="10 stored texts"):
        ingest(project, whole.assign(text=[text[:100].replace("\n", " ") for text in whole.text]))


def test_both_ways_on_that_the_failure_names_work(project):
    ingest(project, whole := articles())
    ingest(project, cut(whole, 12), "rolling = true")
    assert stored(project) == sorted(whole.text)
    assert ingest(project, cut(whole, 12), prune=True).updated == 12
    assert ingest(project, cut(whole, 12)).already_there == 12


@pytest.mark.parametrize(("count", "shortened"), [(12, 9), (200, 19)])
def test_a_few_shortened_texts_are_edits(project, count, shortened):
    ingest(project, whole := articles(count))
    assert ingest(project, cut(whole, shortened)).updated == shortened


def test_so_are_texts_that_were_replaced(project):
    ingest(project, whole := articles())
    assert ingest(project, whole.assign(text="This post was withdrawn.")).updated == 12


@pytest.mark.parametrize("file", ["a.csv", "b.csv"])
@pytest.mark.parametrize(("first", "later"), [(int, float), (float, int)])
def test_ids_with_and_without_a_decimal_point_are_the_same(project, first, later, file):
    ingest(project, articles().astype({"id": first}))
    corrected = articles(13).astype({"id": later})
    corrected.loc[0, "text"] += " Corrected."
    assert ingest(project, corrected, file=file).added == 1
    assert stored(project) == sorted(corrected.text)


def test_a_row_that_has_gone_bad_is_spared_under_either_spelling(project):
    ingest(project, whole := articles())
    later = whole.astype({"id": float})
    later.loc[0, "date"] = "never"
    assert ingest(project, later, prune=True).pruned == 0


def test_other_decimals_and_leading_zeros_are_other_ids(project):
    ingest(project, articles(5).assign(id=["4", "4.1", "4.10", "04", "04.0"]))
    assert len(stored(project)) == 5


def test_a_form_letter_under_a_new_id_is_another_document(project):
    for number in (1, 2):
        ingest(project, articles(1).assign(id=number))
    assert stored(project, "id") == ["1", "2"]
