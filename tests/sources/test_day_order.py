"""Daily exports, of which many do not show whether the day or the month comes first."""

import pytest

import monitor
from monitor.errors import InputError

pytestmark = pytest.mark.quick

DAY_FIRST, MONTH_FIRST = "%d/%m/%Y", "%m/%d/%Y"


def deliver(project, name, date):
    (folder := project.folder / "in").mkdir(exist_ok=True)
    (folder / f"{name}.csv").write_text(f"date,id,text\n{date},{name},Words of the day in {name}\n")


def ingest(project, sources='path = "in/*"\nid = "id"'):
    project.config.write_text(f'period = "month"\n[[sources]]\n{sources}\n[track]\nwords = ["day"]\n')
    monitor.ingest(project.config)
    return project.column("SELECT period FROM documents WHERE status = 'counted' ORDER BY id")


@pytest.fixture
def switched(project):
    """The export turns to month-first on 4 March, which nothing shows yet."""
    deliver(project, "a", "28/02/2020")
    ingest(project)
    deliver(project, "b", "03/04/2020")
    assert ingest(project) == ["2020-02", "2020-04"]
    return project


@pytest.mark.parametrize("first_has_gone", [False, True])
def test_a_borrowed_order_is_doubted_once_a_file_shows_the_other(switched, first_has_gone):
    deliver(switched, "c", "03/13/2020")
    if first_has_gone:
        (switched.folder / "in" / "a.csv").unlink()
    for _ in range(2):
        with pytest.raises(InputError, match=r"c.csv has month-first dates. Those of \S*b.csv .* read as day-first"):
            ingest(switched)
    assert "month-first" in monitor.status(switched.config).problems[0]


def test_files_that_keep_to_the_order_raise_no_doubt(switched):
    deliver(switched, "c", "13/04/2020")
    assert ingest(switched) == ["2020-02", "2020-04", "2020-04"]


def test_two_orders_may_stand_together_if_each_file_shows_its_own(project):
    deliver(project, "a", "28/02/2020")
    ingest(project)
    deliver(project, "b", "03/13/2020")
    assert ingest(project) == ["2020-02", "2020-03"]


def test_writing_the_unclear_dates_another_way_ends_the_doubt(switched):
    deliver(switched, "aa", "03/13/2020")  # it is read before the mended file
    deliver(switched, "b", "2020-03-04 00:00")
    assert ingest(switched) == ["2020-02", "2020-03", "2020-03"]


def test_a_source_for_each_order_ends_the_doubt(switched):
    deliver(switched, "c", "03/13/2020")
    earlier = f'name = "default"\npath = "in/a.csv"\nid = "id"\ndate_format = "{DAY_FIRST}"'
    later = f'name = "later"\npath = "in/[bc].csv"\nid = "id"\ndate_format = "{MONTH_FIRST}"'
    assert ingest(switched, f"{earlier}\n[[sources]]\n{later}") == ["2020-02", "2020-03", "2020-03"]
    assert not monitor.status(switched.config).problems[0]
