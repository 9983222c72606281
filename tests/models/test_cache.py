import sqlite3
import subprocess
import sys

import numpy as np

from auditor.models.cache import EvidenceCache


def test_arrays_come_back_from_another_instance(tmp_path):
    grid = np.arange(12, dtype=np.float16).reshape(3, 4).T
    EvidenceCache(tmp_path).put(("patches", "a"), {"grid": grid})
    np.testing.assert_array_equal(EvidenceCache(tmp_path).get(("patches", "a"))["grid"], grid)
    assert EvidenceCache(tmp_path).get(("patches", "b")) is None


def test_without_a_folder_nothing_is_kept():
    cache = EvidenceCache(None)
    cache.write({("a",): b"1"})
    assert cache.read([("a",)]) == [None]


def test_a_damaged_entry_is_a_miss_and_can_be_replaced(tmp_path):
    cache = EvidenceCache(tmp_path)
    cache.write({("a",): b"right", ("b",): b"kept"})
    with sqlite3.connect(cache.path) as db:
        db.execute("UPDATE entries SET value = ? WHERE value = ?", (b"wrong", b"right"))
    assert cache.read([("a",), ("b",)]) == [None, b"kept"]
    cache.write({("a",): b"right"})
    assert cache.read([("a",)]) == [b"right"]


def test_a_damaged_file_is_started_again(tmp_path):
    cache = EvidenceCache(tmp_path)
    cache.path.write_bytes(b"not a database" * 1000)
    assert cache.read([("a",)]) == [None]
    cache.write({("a",): b"1"})
    assert cache.read([("a",)]) == [b"1"]


def test_a_cache_that_cannot_be_made_warns_once_and_goes_on(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("auditor.models.cache.log.handlers", [caplog.handler])
    monkeypatch.setattr("auditor.models.cache.log.propagate", False)
    (tmp_path / "file").touch()
    cache = EvidenceCache(tmp_path / "file" / "cache")
    cache.write({("a",): b"1"})
    assert cache.read([("a",)]) == [None]
    assert len(caplog.records) == 1


def test_the_cap_drops_the_oldest_entries(tmp_path):
    cache = EvidenceCache(tmp_path, gigabytes=0.002)
    for number in range(60):
        cache.write({(number,): bytes(100_000)})
    assert cache.usage()[1] <= 2_000_000
    assert cache.read([(0,), (59,)]) == [None, bytes(100_000)]


def test_clearing_leaves_other_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    cache = EvidenceCache(tmp_path)
    cache.write({("a",): b"1"})
    cache.clear()
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
    assert cache.usage() == (0, 0)


def test_two_processes_share_one_cache(tmp_path):
    script = (
        "import sys; from pathlib import Path; from auditor.models.cache import EvidenceCache\n"
        "cache = EvidenceCache(Path(sys.argv[1]))\n"
        "for n in range(200): cache.write({(sys.argv[2], n): bytes(20_000)}); cache.read([('a', n), ('b', n)])"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert all(EvidenceCache(tmp_path).read([(name, n) for name in "ab" for n in range(200)]))


def test_a_full_disk_can_still_be_read(tmp_path):
    EvidenceCache(tmp_path).write({("a",): b"1"})
    script = (
        "import resource, sys; from pathlib import Path; from auditor.models.cache import EvidenceCache\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); cache = EvidenceCache(Path(sys.argv[1]))\n"
        "cache.write({('b',): b'2'}); print(cache.read([('a',), ('b',)]))"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[b'1', None]"
