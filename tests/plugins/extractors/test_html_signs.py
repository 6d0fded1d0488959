import pytest

from outrider import View
from outrider_extractor_html.document import convert


def whole(html):
    return convert(html, "https://a.test/page", View("page")).markdown


@pytest.mark.parametrize(
    ("item", "text"),
    [
        ('<i class="fa fa-li fa-times"></i> Phone', "✗ Phone"),
        ('Phone <span><svg class="icon-check"></svg></span>', "Phone ✓"),
        ('Phone <i class="bi bi-x-circle"></i>', "Phone ✗"),
        ('<span class="material-icons">close</span>Phone', "✗ Phone"),
        ('<i class="fa fa-times" title="Not included"></i> Phone', "Not included Phone"),
        ('<i class="fa fa-x-twitter"></i> Phone', "Phone"),
        ('<i class="fa fa-check hidden"></i> Phone', "Phone"),
        ('Phone <button><i class="fa fa-times"></i></button>', "Phone"),
        ('Phone <i class="fa fa-times close"></i>', "Phone"),
    ],
)
def test_a_list_item_shows_its_tick_or_cross(item, text):
    assert whole(f"<ul><li>{item}</li></ul>") == f"- {text}"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('$<span class="price-whole">49</span> <span class="price-fraction">99</span>', "$49.99"),
        ('$<span>49<span>.</span></span><span class="price-fraction">99</span>', "$49.99"),
        ("<span>$</span>1,249<sup>95</sup>", "$1,249.95"),
        ("1.249<sup>95</sup> €", "1.249,95 €"),
        ("10<sup>99</sup>", "10<sup>99</sup>"),
        ("It cost $500<sup>12</sup> in all", "It cost $500<sup>12</sup> in all"),
        ('2<span class="sr-only">+</span><span>1</span>⁄<span>2</span>', "2 1⁄2"),
        ('<span>1</span><span class="sr-only">/</span><span>2</span>', "1⁄2"),
        ('<span aria-label="4.5 out of 5 stars"></span>(12)', "4.5 out of 5 stars (12)"),
        ('<span title="Rated 3 of 5"><i>★★★</i>★★</span>', "Rated 3 of 5"),
        ('<span aria-label="4 out of 5 stars">4.0</span>', "4.0"),
        ('Photo<span aria-label="Slide 1 of 5"></span>', "Photo"),
    ],
)
def test_prices_fractions_and_ratings_read_as_they_look(html, text):
    assert whole(f"<p>{html}</p>") == text
