"""A query's language and country, as each service writes them."""

from outrider import Query

# The menu on DuckDuckGo's result pages, by country and language. A country's main language is first.
_REGIONS = {
    "AR": {"es": "ar-es"},
    "AT": {"de": "at-de"},
    "AU": {"en": "au-en"},
    "BE": {"nl": "be-nl", "fr": "be-fr"},
    "BG": {"bg": "bg-bg"},
    "BR": {"pt": "br-pt"},
    "CA": {"en": "ca-en", "fr": "ca-fr"},
    "CH": {"de": "ch-de", "fr": "ch-fr"},
    "CL": {"es": "cl-es"},
    "CN": {"zh": "cn-zh"},
    "CO": {"es": "co-es"},
    "CZ": {"cs": "cz-cs"},
    "DE": {"de": "de-de"},
    "DK": {"da": "dk-da"},
    "EE": {"et": "ee-et"},
    "ES": {"es": "es-es", "ca": "es-ca"},
    "FI": {"fi": "fi-fi"},
    "FR": {"fr": "fr-fr"},
    "GB": {"en": "uk-en"},
    "GR": {"el": "gr-el"},
    "HK": {"zh": "hk-tzh"},
    "HR": {"hr": "hr-hr"},
    "HU": {"hu": "hu-hu"},
    "ID": {"id": "id-en"},
    "IE": {"en": "ie-en"},
    "IL": {"he": "il-en"},
    "IN": {"en": "in-en"},
    "IS": {"is": "is-is"},
    "IT": {"it": "it-it"},
    "JP": {"ja": "jp-jp"},
    "KR": {"ko": "kr-kr"},
    "LT": {"lt": "lt-lt"},
    "LV": {"lv": "lv-lv"},
    "MX": {"es": "mx-es"},
    "MY": {"ms": "my-en"},
    "NL": {"nl": "nl-nl"},
    "NO": {"no": "no-no"},
    "NZ": {"en": "nz-en"},
    "PE": {"es": "pe-es"},
    "PH": {"en": "ph-en"},
    "PK": {"en": "pk-en"},
    "PL": {"pl": "pl-pl"},
    "PT": {"pt": "pt-pt"},
    "RO": {"ro": "ro-ro"},
    "RU": {"ru": "ru-ru"},
    "SA": {"ar": "xa-ar"},
    "SE": {"sv": "se-sv"},
    "SG": {"en": "sg-en"},
    "SI": {"sl": "sl-sl"},
    "SK": {"sk": "sk-sk"},
    "TH": {"th": "th-en"},
    "TR": {"tr": "tr-tr"},
    "TW": {"zh": "tw-tzh"},
    "UA": {"uk": "ua-uk"},
    "US": {"en": "us-en", "es": "us-es"},
    "VN": {"vi": "vn-en"},
    "ZA": {"en": "za-en"},
}
_ALL_REGIONS = "wt-wt"


def _country(query: Query) -> str:
    return "GB" if query.country == "UK" else query.country or ""


def _language(query: Query) -> str:
    return query.language or next(iter(_REGIONS.get(_country(query), ())), "en")


def region(query: Query) -> str:
    """Return DuckDuckGo's nearest region: the country's main one if it has none in the language."""
    codes = _REGIONS.get(_country(query))
    if not codes:
        return _ALL_REGIONS
    return codes.get(_language(query)) or next(iter(codes.values()))


def market(query: Query) -> str | None:
    """Return a tag such as `pt-BR`, if the query names a country."""
    return f"{_language(query)}-{_country(query)}" if query.country else None


def language_header(query: Query) -> dict[str, str]:
    """Return `Accept-Language` as a browser set to the query's language and country sends it."""
    if tag := market(query):
        return {"Accept-Language": f"{tag},{_language(query)};q=0.9"}
    return {"Accept-Language": query.language or "en-US,en;q=0.9"}
