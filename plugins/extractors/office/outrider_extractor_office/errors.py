"""The ways in which a document cannot be read."""

from outrider import OutriderError

_HINT = "Look for an HTML or PDF version, or another copy."


def broken() -> OutriderError:
    message = "The document is damaged or cut off."
    return OutriderError("broken_document", message, _HINT, status=422)


def encrypted(protection: str = "a password") -> OutriderError:
    message = f"The document is protected by {protection}."
    hint = "Look for a copy that is not protected."
    return OutriderError("encrypted_document", message, hint, status=422)


def too_complex(problem: str) -> OutriderError:
    return OutriderError("too_complex", f"The document {problem}.", _HINT, status=422)


def no_text() -> OutriderError:
    message = "The document has no text to read: it is empty, hidden or only pictures."
    return OutriderError("no_text", message, _HINT, status=422)


def unsupported() -> OutriderError:
    message = "The file is an archive or other binary: no document, or one too damaged to tell."
    return OutriderError("unsupported_content", message, _HINT, status=422)
