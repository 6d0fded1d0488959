"""Languages and countries, as the services want them."""

from itertools import product
from string import ascii_uppercase

import pytest

from outrider import Query
from outrider_lib_engines import region

# The region menu of html.duckduckgo.com.
MENU = """wt-wt ar-es au-en at-de be-fr be-nl br-pt bg-bg ca-en ca-fr ct-ca cl-es cn-zh co-es hr-hr
cz-cs dk-da ee-et fi-fi fr-fr de-de gr-el hk-tzh hu-hu is-is in-en id-en ie-en il-en it-it jp-jp
kr-kr lv-lv lt-lt my-en mx-es nl-nl nz-en no-no pk-en pe-es ph-en pl-pl pt-pt ro-ro ru-ru xa-ar
sg-en sk-sk sl-sl za-en es-ca es-es se-sv ch-de ch-fr tw-tzh th-en tr-tr us-en us-es ua-uk uk-en
vn-en"""


def test_every_pair_gives_a_region_that_exists():
    codes = ["".join(pair) for pair in product(ascii_uppercase, repeat=2)]
    pairs = product([None, *codes], [None, "en", "es", "fr", "ca", "ja", "pt", "zh", "xx"])
    built = {region(Query("", country=country, language=language)) for country, language in pairs}
    assert built == set(MENU.split()) - {"ct-ca"}


@pytest.mark.parametrize(
    ("country", "language", "code"),
    [
        ("BR", None, "br-pt"),
        ("JP", "ja", "jp-jp"),
        ("CA", "fr", "ca-fr"),
        ("DE", "en", "de-de"),
        ("UK", None, "uk-en"),
        ("SI", None, "sl-sl"),
        ("SL", None, "wt-wt"),
    ],
)
def test_the_nearest_region(country, language, code):
    assert region(Query("", country=country, language=language)) == code
