import pytest

from cropguard.errors import UsageError
from cropguard.segment.dates import read_dates, read_days


def names(texts, order=None):
    dates = read_dates({text: f"line {line}" for line, text in enumerate(texts, start=2)}, order)
    return [dates[text].name for text in texts]


@pytest.mark.parametrize(
    "texts",
    [
        ("2026-06-01", "2026-06-15"),
        ("2026/6/1", "2026-06-15T23:30:00-05:00"),
        ("01/06/2026", "15/06/2026"),
        ("6/1/2026 9:30 AM", "6/15/2026"),
        ("1.6.26", "15.6.26"),
        ("1. 6. 2026", "Mon 15.06.2026"),
        ("1 Jun 2026", "June 15th, 2026"),
        ("01-Jun-26", "15JUN2026"),
        ("20260601", "2026年6月15日"),
        ("46174", "46188.5"),
        ("2026-06-01", "15/06/2026"),
    ],
)
def test_dates_as_people_spell_them(texts):
    assert names(texts) == ["2026-06-01", "2026-06-15"]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (
            ["01/06/2026", "02/07/2026"],
            "line 2: '01/06/2026' could be 01 June 2026 or 06 January.*date_order",
        ),
        (["2026-06-15", "02/07/2026"], "line 3: '02/07/2026' could be"),
        (["26-06-01", "26-06-15"], "could be 26 June 2001 or 01 June 2026"),
        (["15/06/2026", "06/16/2026"], "different orders"),
        (["2026-01-06", "15/06/2026", "2026-02-07"], "may be 01 June 2026 with its day and month swapped"),
        (["2026-13-01"], "not a whole date"),
        (["31/06/2026"], "not a whole date"),
        (["15-Jun"], "not a whole date"),
        (["June 2026"], "not a whole date"),
        (["15.6"], "not a whole date"),
    ],
)
def test_nothing_is_guessed(texts, message):
    with pytest.raises(UsageError, match=message):
        names(texts)


def test_a_given_order_is_kept_to():
    assert [names(["01/06/26"], order)[0] for order in ("dmy", "mdy", "ymd")] == [
        "2026-06-01",
        "2026-01-06",
        "2001-06-26",
    ]
    with pytest.raises(UsageError, match="in the order mdy"):
        names(["15/06/2026"], "mdy")


def test_days():
    days = read_days(dict.fromkeys(["0", "7.0", "10,5", "14 dpi", "Day 21"], ""))
    assert [time.day for time in days.values()] == [0, 7, 10.5, 14, 21]
    with pytest.raises(UsageError, match="line 3: 'late' is not a number"):
        read_days({"7": "line 2", "late": "line 3"})
