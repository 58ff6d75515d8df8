"""No order of edits, reruns and new machines loses a learner's text."""

import contextlib
import io
import shutil
import tempfile
import unittest
from pathlib import Path

from kept_work import KeptWork


class KeptWorkTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.output = self.enterContext(contextlib.redirect_stdout(io.StringIO()))
        self.checkout, self.drive = scratch / "checkout", scratch / "My Drive"
        self.answer = self.checkout / "lessons/01-first/add.cu"
        self.starter = scratch / "starter.cu"
        self.starter.write_text("starter")
        self.new_machine()

    def new_machine(self, answer: str = "starter") -> None:
        shutil.rmtree(self.checkout, ignore_errors=True)
        self.answer.parent.mkdir(parents=True)
        self.answer.write_text(answer)
        self.set_up()

    def set_up(self) -> None:
        self.work = KeptWork(self.checkout, self.drive)
        self.work.keep(self.answer, self.starter)

    def backups(self, pattern: str = "*.cu") -> set[str]:
        return {file.read_text() for file in (self.drive / ".course/backups").rglob(pattern)}

    def test_an_edit_outlives_the_machine_though_no_cell_ran_after_it(self) -> None:
        self.answer.write_text("mine")
        self.new_machine()
        self.assertEqual(self.answer.read_text(), "mine")

    def test_an_editor_that_replaces_the_link_loses_nothing(self) -> None:
        self.answer.write_text("first")
        self.answer.unlink()
        self.answer.write_text("second")
        self.set_up()
        self.new_machine()
        self.assertEqual(self.answer.read_text(), "second")
        self.assertEqual(self.backups(), {"first"})

    def test_a_clone_with_another_answer_does_not_replace_the_kept_one(self) -> None:
        self.answer.write_text("mine")
        self.new_machine("committed long ago")
        self.assertEqual(self.answer.read_text(), "mine")
        self.assertEqual(self.backups(), {"committed long ago"})
        self.assertIn("another answer", self.output.getvalue())

    def test_work_follows_when_another_folder_is_chosen(self) -> None:
        self.answer.write_text("mine")
        (self.checkout / ".course/progress.json").write_text("passed")
        self.drive = self.drive.with_name("another")
        self.set_up()
        self.new_machine()
        self.assertEqual(self.answer.read_text(), "mine")
        self.assertEqual((self.checkout / ".course/progress.json").read_text(), "passed")

    def test_progress_made_in_the_checkout_does_not_replace_the_kept_progress(self) -> None:
        progress = self.checkout / ".course/progress.json"
        progress.write_text("kept")
        progress.parent.unlink()
        progress.parent.mkdir()
        progress.write_text("local")
        self.set_up()
        self.assertEqual(progress.read_text(), "kept")
        self.assertEqual(self.backups("*.json"), {"local"})

    def test_a_checkout_that_keeps_its_own_work_gets_no_links(self) -> None:
        self.drive = self.checkout
        self.new_machine("mine")
        self.assertFalse(self.answer.is_symlink())
        self.assertEqual(self.answer.read_text(), "mine")

    def test_an_old_cell_does_not_save_over_newer_work(self) -> None:
        old = self.work.open_cell(self.answer)
        self.assertTrue(self.work.save_cell(old, self.answer, "first"))
        self.answer.write_text("from an editor")
        self.assertFalse(self.work.save_cell(old, self.answer, "first"))
        self.assertFalse(self.work.save_cell("from another notebook", self.answer, "theirs"))
        self.assertEqual(self.answer.read_text(), "from an editor")

    def test_a_cell_can_undo_its_own_edit_on_a_new_machine(self) -> None:
        cell = self.work.open_cell(self.answer)
        for text in ("right", "broken on purpose", "right"):
            self.assertTrue(self.work.save_cell(cell, self.answer, text))
            self.new_machine()
            self.assertEqual(self.answer.read_text(), text)
        self.assertEqual(self.backups(), {"starter", "right", "broken on purpose"})
