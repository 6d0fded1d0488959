"""Cookies, between the form that browsers save and the standard library's jar."""

from http.cookiejar import Cookie, CookieJar

from ._errors import Json


def to_cookie(saved: Json) -> Cookie:
    domain: str = saved["domain"]
    expires = saved.get("expires") or -1
    return Cookie(
        version=0,
        name=saved["name"],
        value=saved["value"],
        port=None,
        port_specified=False,
        # The jar files a host without dots, such as localhost, under this suffix.
        domain=domain if "." in domain else f"{domain}.local",
        domain_specified=domain.startswith("."),
        domain_initial_dot=domain.startswith("."),
        path=saved.get("path", "/"),
        path_specified=True,
        secure=saved.get("secure", False),
        expires=int(expires) if expires > 0 else None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )


def cookies_in(jar: CookieJar) -> tuple[Json, ...]:
    fields = ("name", "value", "domain", "path", "secure", "expires")
    return tuple({name: getattr(cookie, name) for name in fields} for cookie in jar)
