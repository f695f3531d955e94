"""File output that loses no data to a crash, a full disk or a concurrent build."""

import errno
import glob
import hashlib
import os
import stat
import tempfile
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path

lazy from filelock import FileLock

from deckproof.core.diagnostics import InputError

# 55 characters of up to 4 bytes leave room for the suffix in a file name of 255 bytes.
_MAX_STEM_LENGTH = 55


def lock_directory(directory: Path) -> AbstractContextManager[object]:
    """Return a blocking exclusive lock for `directory`, which is released on process exit."""
    # A lock file in `directory` would be left behind there, and might be on a network drive.
    key = hashlib.sha256(os.fsencode(f"{Path.home()}:{directory.resolve()}")).hexdigest()
    return FileLock(Path(tempfile.gettempdir(), f"deckproof-{key[:24]}.lock"))


def validate_output_path(path: Path, suffix: str) -> None:
    """Raise `InputError` unless `path`, and its target if it is a symlink, end in `suffix`."""
    if path.suffix.lower() != suffix:
        hint = f"choose a file name that ends in {suffix}"
        raise InputError("bad-output", f"{path} does not end in {suffix}", hint)
    if (target := path.resolve()).suffix.lower() != suffix:
        message = f"{path} is a symbolic link to {target.name}, which would be overwritten"
        raise InputError("bad-output", message, "remove the link, or choose another output path")


def write_files_atomically(files: Mapping[Path, bytes]) -> None:
    """Write `files` (path → content) to temporary files, then rename all of them in order.

    Symlinks are followed, and a file that already has its content is not rewritten.
    An `OSError` names the path in `files`, not the temporary file.
    """
    temporary_paths: dict[Path, Path] = {}
    path = Path()
    try:
        for path, data in files.items():
            target = path.resolve()
            stem = f".{target.name[:_MAX_STEM_LENGTH]}"
            for stale_path in target.parent.glob(f"{glob.escape(stem)}.*.part"):
                if stale_path not in temporary_paths.values():
                    stale_path.unlink(missing_ok=True)
            if not _has_content(target, data):
                name = f"{stem}.{os.getpid()}-{len(temporary_paths)}.part"
                temporary_paths[path] = target.with_name(name)
                _write_temporary_file(temporary_paths[path], data, target)
        for path, temporary_path in temporary_paths.items():
            temporary_path.replace(path.resolve())
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        for temporary_path in temporary_paths.values():
            with suppress(FileNotFoundError, NotADirectoryError):
                temporary_path.unlink()


def rewrite_file(path: Path, data: bytes) -> None:
    """Replace the content of `path` in place, which keeps its mode, owner, ACL and links.

    A failed write is rolled back, and a crash leaves the old content in a hidden `.orig` file.
    Raise `InputError` if `path` is read-only.
    """
    # The mode is tested too, because root has access to every file.
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        message = f"{path} is read-only, so it was not changed"
        raise InputError("file-system", message, "add write permission, and run the command again")
    old_data = path.read_bytes()
    backup = path.with_name(f".{path.name[:_MAX_STEM_LENGTH]}.{os.urandom(4).hex()}.orig")
    try:
        _write_temporary_file(backup, old_data, path)
    except BaseException:
        backup.unlink(missing_ok=True)
        raise
    try:
        _write_in_place(path, data)
    except BaseException:
        _write_in_place(path, old_data)
        backup.unlink()
        raise
    backup.unlink()


def _write_in_place(path: Path, data: bytes) -> None:
    # Truncating last keeps the file's blocks allocated, so a rollback needs no free space.
    with path.open("r+b") as stream:
        stream.write(data)
        stream.truncate()
        os.fsync(stream.fileno())


def _has_content(path: Path, data: bytes) -> bool:
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "a directory has that name")
    return path.exists() and path.stat().st_size == len(data) and path.read_bytes() == data


def _write_temporary_file(path: Path, data: bytes, target: Path) -> None:
    """Create `path` with `data` and the permissions of `target`, and flush it to disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    if target.exists():
        path.chmod(target.stat().st_mode)
