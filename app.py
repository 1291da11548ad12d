"""`python app.py` opens the dashboard; `app:server` is the WSGI entry, as in `gunicorn app:server`."""

import sys

from causaldash.core.errors import InputError
from causaldash.dashboard.start import serve, wsgi_application

if __name__ == "__main__":
    try:
        serve()
    except InputError as error:
        sys.exit(str(error))
else:
    server = wsgi_application()
