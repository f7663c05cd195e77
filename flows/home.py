"""The private folder of the Prefect servers that picsense starts: their database, password and log.

It lies inside Prefect's own home, and leaves the user's Prefect database alone.
"""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from picsense.storage.errors import PicsenseError
from picsense.storage.pictures import write_whole


class Home:
    def __init__(self) -> None:
        prefect_home = Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser().absolute()
        self.folder = prefect_home / "picsense"
        self.log = self.folder / "server.log"
        self._address = self.folder / "up.address"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.password = self._read_password()
        except OSError as error:
            raise PicsenseError(
                f"Cannot write to {self.folder} ({error.strerror}); set PREFECT_HOME to another folder."
            ) from error

    def _read_password(self) -> str:
        path = self.folder / "password"
        with FileLock(self.folder / "password.lock"):
            if not path.exists():
                write_whole(path, f"picsense:{secrets.token_urlsafe()}".encode())
        return path.read_text().strip()

    def standing_api(self) -> str | None:
        """The API of the running `picsense up`. Its lock, unlike its note, does not outlast a kill."""
        try:
            with FileLock(self.folder / "up.lock", blocking=False):
                self._address.unlink(missing_ok=True)
                return None
        except Timeout:
            return self._address.read_text() if self._address.exists() else None

    @contextmanager
    def announce(self, api: str) -> Iterator[None]:
        """Have other runs on this machine use this API."""
        with FileLock(self.folder / "up.lock"):
            write_whole(self._address, api.encode())
            yield
