import time
from itertools import pairwise, permutations

import pytest

from outrider_tool_watch.noise import weigh

NOW = 1_800_000_000


def alerts(*texts, step=3600):
    learnt, found = [], []
    for number, (old, new) in enumerate(pairwise(texts)):
        verdict = weigh(old, new, learnt, [NOW + number * step, NOW + (number + 1) * step])
        learnt = verdict.learnt
        found.append(verdict.changed)
    return found


@pytest.mark.parametrize(
    "line",
    [
        "Now ${}",
        "{},99 €",
        "Price: {}",
        "v2.{}",
        "Python 3.{}",
        "Build {}",
        "The toll has risen to {} people.",
        "| Item | Price |\n| --- | --- |\n| Bolt | {} |",
        "| Item | Views | Left |\n| --- | --- | --- |\n| Bolt | 7 | {} |",
        "12:00:0{0} Bitcoin is at {0} USD",
        "In stock: {}",
        "Auf Lager: {}",
        "Seats\n\n{}",
        "{0}0 views · {0} tickets",
        "Rooms: {} Views: 30",
        "Rovers {} - 1 United",
        "Home 2, Visitors {}",
        "Servers online: {}",
        "Today: 9:00-1{}:00",
        "Open today until 1{}:00",
        "Closes at 1{}:00",
        "Abfahrt 1{}:00",
        "Next train\n\n1{}:00",
        "Winner 2:1{}:07",
        "Deadline: {} March 2027, 17:00",
        "The exam is on 2027-03-0{}",
        "Flight BA249{}",
        "Latest commit 3fa9c1d{}",
        "Order ID: 10000{}",
        "[Video](https://a.test/watch?v=dQw4w9WgXc{})",
        "[Report](https://a.test/r{0}.pdf?Expires={0}&Signature=x{0})",
    ],
)
def test_facts_always_alert(line):
    assert all(alerts(*(line.format(n) for n in range(1, 8))))


@pytest.mark.parametrize(
    "line",
    [
        "Views: {}",
        "1,20{} views",
        "Rendered in 0.0{} seconds",
        "[Home](https://a.test/?t={}x9f3k2)",
        "{} users online",
        "Online\n\n{}",
        "| Topic | Views |\n| --- | --- |\n| Weirs | {} |",
        "Server time: 12:0{}",
        "Last updated 2026-03-02T10:00:0{}Z",
        "Today is March {}, 2026",
        "Request ID: 9f3a77c{}",
        "CSRF token: Zk3jH8sLq{}",
        "3f2a9c1e-77aa-4b1c-9d10-5e6f7a8b9c0{}",
    ],
)
def test_noise_is_learnt(line):
    assert alerts(*(line.format(n) for n in range(1, 6))) == [True, False, False, False]


@pytest.mark.parametrize(
    "line",
    [
        "Posted {} minutes ago",
        "![Map](https://a.test/m.png?Expires=17{0}&Signature=a~{0}_&Key-Pair-Id=K)",
        "[Map](https://a.test/m?X-Amz-Date=2026010{0}T0Z&X-Amz-Signature=ab{0})",
    ],
)
def test_ages_and_signatures_never_alert(line):
    assert not any(alerts(*(line.format(n) for n in range(1, 6))))


@pytest.mark.parametrize("form", ["%H:%M", "Uhrzeit %H:%M:%S", "%A, %d %B %Y", "%Y-%m-%d"])
def test_a_clock_or_date_without_a_label_is_known_by_the_real_time(form):
    step = 25_020
    texts = [time.strftime(form, time.gmtime(NOW + n * step)) for n in range(20)]
    assert sum(alerts(*texts, step=step)) == 1


@pytest.mark.parametrize(
    "card",
    [
        "{}: {}\n\n",
        "{}\n\n{}\n\n",
        "## {}\n\n{}\n\n",
        "## {}\n\nStatus\n\n{}\n\n",
        "**{}**\n\nStatus: {}\n\n",
        "{}\n\nStatus\n\n{}\n\nDetails\n\n",
        "[{0}](https://a.test/{0})\n\n{1}\n\n",
        "### {0}\n\nAll about the {0} is here.\n\n- {1}\n\n",
        "- {}\n  - {}\n",
        "- {}\n- {}\n",
        "- {}\n\n  {}\n",
        "| {} | {} |\n",
    ],
)
@pytest.mark.parametrize("values", [("Open", "Closed", "Open"), ("$1", "$2", "$3"), "705"])
def test_a_swap_alerts_and_a_shuffle_does_not(card, values):
    def page(pairs):
        head = "| Name | State |\n| --- | --- |\n" if card.startswith("|") else ""
        cards = "".join(card.format(*pair) for pair in pairs)
        return f"# Town\n\n{head}{cards}\nWrite to us with any question."

    names = "Pool", "Library", "Museum"
    pairs = list(zip(names, values, strict=True))
    for order in permutations(pairs):
        assert alerts(page(pairs), page(order)) == [False]
    for order in set(permutations(values)) - {tuple(values)}:
        assert alerts(page(pairs), page(zip(names, order, strict=True))) == [True]


@pytest.mark.parametrize(
    "page",
    [
        "Chair\n\n{}\n\nTreasurer\n\n{}",
        "## Pool\n\nAsk {} at the desk.\n\n## Gym\n\nAsk {} at the desk.",
        "Working:\n\n- {}\n\nAway:\n\n- {}",
        "1. {}\n2. {}",
        "```\n{} runs first.\n{} runs first.\n```",
        "| A | B |\n| --- | --- |\n| In | |\n| {} | x |\n| Out | |\n| {} | x |",
    ],
)
def test_any_words_that_swap_labels_alert(page):
    assert alerts(page.format("Ann", "Ben"), page.format("Ben", "Ann")) == [True]


def test_tags_have_no_order_but_states_do():
    assert alerts("Tags: red, green, blue", "Tags: blue, red, green") == [False]
    assert alerts("Lanes: open, closed, full", "Lanes: closed, open, full") == [True]


def test_an_age_that_grows_is_no_news_in_any_words():
    ages = ["just now", "a minute ago", "about 2 hours ago", "today", "23 hours ago", "yesterday"]
    ages += ["2 days ago", "last week", "31 days ago", "a month ago", "2mo ago", "over 1 year ago"]
    assert not any(alerts(*(f"Posted {age}" for age in ages)))


@pytest.mark.parametrize(
    ("line", "ages", "expected"),
    [
        ("Last incident: {} ago", "200d 2m 5h 1m 3d 9m", [True, False, True, False, True]),
        ("Last incident: {} ago", "9m 2m 1m 5h 1m", [True, False, False, True]),
        ("Updated {} ago", "3m 1m 4m 2m 3h 1m", [True, False, False, False, False]),
    ],
)
def test_an_age_that_falls_back_is_news_unless_it_always_does(line, ages, expected):
    assert alerts(*map(line.format, ages.split())) == expected


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("![Map](https://a.test/m.png?v=170000000{})", 1),
        ("![Map](https://a.test/m?170000000{})", 1),
        ("[Shop](https://a.test/?id=1&utm_campaign=week{0}&fbclid=x{0})", 0),
        ("[Shop](https://a.test/?id={0}&utm_campaign=week{0})", 4),
        ("![Map](https://a.test/m{0}.png?v={0})", 4),
        ("[Terms](https://a.test/terms.pdf?v={})", 4),
    ],
)
def test_cache_busters_and_tracking_are_noise_but_the_rest_of_a_link_is_not(line, count):
    assert sum(alerts(*(line.format(n) for n in range(1, 6)))) == count
