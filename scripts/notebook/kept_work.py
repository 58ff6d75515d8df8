"""Keeps a learner's answers and progress in a folder that outlives the machine.

The folder has the layout of a checkout: `lessons/` and `.course/`. The checkout holds links to it,
so an edit is safe as soon as it is saved, whichever editor or command made it.
"""

import hashlib
import secrets
import shutil
import tempfile
import time
from pathlib import Path


def replace_file(file: Path, content: bytes) -> None:
    """Writes in one step, so that a machine that is shut down leaves the old file or the new."""
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.draft")
    draft.write_bytes(content)
    draft.replace(file)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class KeptWork:
    """The answers of `checkout`, kept in `folder`. If the two are the same, nothing is moved."""

    def __init__(self, checkout: Path, folder: Path) -> None:
        self.checkout = checkout
        self.folder = folder
        self.state = folder / ".course"
        self.state.mkdir(parents=True, exist_ok=True)
        local = checkout / ".course"
        if local.resolve() == self.state.resolve():
            return
        if local.is_dir():
            is_new = not any(self.state.iterdir())
            copy = self.state if is_new else self._new_backup_folder("other-progress")
            shutil.copytree(local, copy, dirs_exist_ok=True)
        if local.is_symlink():
            local.unlink()
        elif local.is_dir():
            shutil.rmtree(local)
        local.symlink_to(self.state)

    def keep(self, answer: Path, starter: Path) -> None:
        """Makes `answer`, a file of the checkout, a link to its kept copy."""
        kept = self.folder / answer.relative_to(self.checkout)
        if kept.exists() and answer.resolve() == kept.resolve():
            return
        # The checkout ends with the machine, and so does this record of the links made in it.
        linked = self.checkout / ".cache/notebook" / digest(bytes(kept))
        local = (answer if answer.exists() else starter).read_bytes()
        if not kept.exists():
            replace_file(kept, local)
        elif local not in (kept.read_bytes(), starter.read_bytes()):
            if linked.exists() and not answer.is_symlink():
                # An editor saved over the link, so this is the newer text.
                self._replace_answer(kept, local)
            else:
                backup = self._back_up(answer)
                print(f"Using {kept}.\nThe checkout had another answer, which is now {backup}.")
        if answer != kept:
            answer.unlink(missing_ok=True)
            answer.symlink_to(kept)
            replace_file(linked, b"")

    def open_cell(self, answer: Path) -> str:
        """Names a new cell that shows `answer` as it is now."""
        cell = secrets.token_hex(4)
        self._remember(cell, answer)
        return cell

    def save_cell(self, cell: str, answer: Path, text: str) -> bool:
        """Saves the cell's text, unless the file has changed since that cell last held it."""
        now = answer.read_bytes()
        if now.strip() != text.encode().strip():
            record = self._record(cell)
            if not record.exists() or record.read_text() != digest(now):
                return False
            self._replace_answer(answer, text.encode())
        self._remember(cell, answer)
        return True

    def _record(self, cell: str) -> Path:
        return self.state / "notebook-cells" / digest(cell.encode())[:16]

    def _remember(self, cell: str, answer: Path) -> None:
        replace_file(self._record(cell), digest(answer.read_bytes()).encode())

    def _replace_answer(self, answer: Path, content: bytes) -> None:
        self._back_up(answer)
        replace_file(answer, content)

    def _back_up(self, answer: Path) -> Path:
        backup = self._new_backup_folder(answer.parent.name) / answer.name
        shutil.copyfile(answer, backup)
        return backup

    def _new_backup_folder(self, name: str) -> Path:
        parent = self.state / "backups" / name
        parent.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=parent))
