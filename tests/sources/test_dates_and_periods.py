from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import monitor
from monitor.errors import InputError
from monitor.settings.periods import Calendar, TooCoarse
from monitor.settings.schema import Source
from monitor.sources.dates import BadDate, DateReader, date_in_path

days = st.dates(date(1000, 1, 1), date(2199, 12, 31))
KINDS = ["day", "week", "month", "quarter", "year", "decade", "7y", "100y"]


def read(value, column=(), date_format=None):
    return DateReader("f.csv", Source(path="a", date_format=date_format), lambda: [[value, *column]]).read(value)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("value", "stamp"),
    [
        (1850, "1850"),
        (1600.0, "1600"),
        ("850", "0850"),
        ("2020-03", "2020-03"),
        ("March 2020", "2020-03"),
        (" 3rd March 2020 ", "2020-03-03"),
        ("2020/01/02", "2020-01-02"),
        ("20200102", "2020-01-02"),
        ("Tue, 3 Mar 2020 23:30:00 EST", "2020-03-03T23:30:00-05:00"),
        ("3 Mar 2020 10:00 GMT+2", "2020-03-03T10:00:00+02:00"),
        (1583193600, "2020-03-03T00:00:00+00:00"),
        ("1583193600000", "2020-03-03T00:00:00+00:00"),
        (43893, "2020-03-03"),
        (datetime(2020, 3, 3), "2020-03-03"),
    ],
)
def test_dates_as_people_write_them(value, stamp):
    assert read(value) == stamp


@pytest.mark.parametrize("value", ["", None, "today", "March", "3 March", "13/2/50", "2020-13-01", "12", "9999", "NA"])
def test_nothing_is_made_up(value):
    with pytest.raises(BadDate):
        read(value)


def test_day_and_month_order_is_settled_by_the_column():
    assert read("01/02/2020", ["13/02/2020"]) == "2020-02-01"
    assert read("01/02/2020", ["02/13/2020"]) == "2020-01-02"
    assert read("2020-01-02", ["13/02/2020"]) == "2020-01-02"
    assert read("01/02/20", date_format="%d/%m/%y") == "2020-02-01"
    for column in (["03/04/2020"], ["13/02/2020", "02/13/2020"]):
        with pytest.raises(InputError, match="date_format"):
            read("01/02/2020", column)


@given(days, st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%d.%m.%Y", "%Y%m%d", "%A, %d %b %Y"]))
def test_any_day_comes_back(day, layout):
    assert read(day.strftime(layout), ["31.01.2000"]) == day.isoformat()


@pytest.mark.parametrize(
    ("path", "stamp"),
    [
        ("Session 47 - 1992/GBR_47_1992.txt", "1992"),
        ("2011-05-15_ID1.txt", "2011-05-15"),
        ("2020/03/04/post.txt", "2020-03-04"),
        ("2020/03/post.txt", "2020-03"),
        ("1990s/1992-speech.txt", "1992"),
        ("notes 3 March 2020.txt", "2020-03-03"),
    ],
)
def test_dates_in_paths(path, stamp):
    assert read(date_in_path(path, None)) == stamp


def test_a_path_with_two_years_asks():
    with pytest.raises(BadDate, match="several dates"):
        date_in_path("1984_orwell_1949.txt", None)
    assert date_in_path("1984_orwell_1949.txt", "orwell_%Y") == "orwell_1949"


@given(days, st.sampled_from(KINDS))
def test_periods_tile_time(day, kind):
    calendar = Calendar(kind)
    period = calendar.containing(day)
    following = calendar.containing(period.end)
    assert period.start <= day < period.end
    assert calendar.containing(period.start) == calendar.containing(period.end - timedelta(days=1)) == period
    assert (following.start, following.index) == (period.end, period.index + 1)
    assert following.label != period.label


def test_labels():
    labels = [Calendar(kind).place("2021-01-03").label for kind in KINDS]
    assert labels == ["2021-01-03", "2020-W53", "2021-01", "2021-Q1", "2021", "2020s", "2016-2022", "2000-2099"]


def test_boundaries_are_half_open():
    calendar = Calendar(["1840", "1880", "1921"])
    assert [calendar.place(year).label for year in ("1840", "1880", "1920")] == ["1840-1879", "1880-1920", "1880-1920"]
    assert calendar.place("1921") is None


@pytest.mark.quick
def test_a_month_follows_the_time_zone():
    assert Calendar("month", "America/New_York").place("2025-03-31T23:30:00-04:00").label == "2025-03"
    assert Calendar("month", "UTC").place("2025-03-31T23:30:00-04:00").label == "2025-04"


def test_a_bare_year_is_not_put_in_january():
    with pytest.raises(TooCoarse):
        Calendar("month").place("2020")


def test_a_date_in_a_period_that_has_not_begun_counts_with_a_warning(project, caplog):
    project.configure(source='date_format = "%d.%m.%y"')
    project.write("now", [{"id": "a", "date": f"{date.today():%d.%m.%y}", "text": "A nurse came."}])
    monitor.ingest(project.config)
    assert "have not begun" not in caplog.text
    project.write("old", [{"id": "b", "date": "04.03.65", "text": "A nurse left."}])
    monitor.ingest(project.config)
    assert "1 document(s) count in periods that have not begun, such as 'b'" in caplog.text
    assert "dated 2065-03-04" in caplog.text and project.column("SELECT status FROM documents") == ["counted"] * 2
