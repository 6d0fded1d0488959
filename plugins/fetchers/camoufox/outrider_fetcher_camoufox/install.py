"""`python -m` this to download what Camoufox lacks. With nothing lacking, it connects nowhere.

The cause of a failure goes to stdout, and progress to stderr. `camoufox fetch` would also download
an add-on that we do not use, and exits with 0 when it fails.
"""

import shutil
import sys
from contextlib import redirect_stdout

import truststore


def install() -> None:
    # After truststore is in place: requests makes its TLS context when it is imported.
    from camoufox import exceptions, fpgen_model, pkgman

    build = pkgman.camoufox_path(download_if_missing=True)
    try:
        pkgman.launch_path(build)
    except exceptions.CamoufoxNotInstalled:
        # The folder has lost its program, and Camoufox would still count it as installed.
        shutil.rmtree(build)
        pkgman.camoufox_path(download_if_missing=True)
    fpgen_model.ensure_fpgen_model()


if __name__ == "__main__":
    truststore.inject_into_ssl()
    try:
        with redirect_stdout(sys.stderr):
            install()
    except Exception as failure:
        print((str(failure).strip() or type(failure).__name__).splitlines()[0])
        sys.exit(1)
