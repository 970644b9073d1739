import shutil

from pipeline.workspace import Workspace


def test_pruning_and_sweeping_leave_a_users_own_files_in_a_folder_called_cache(tmp_path):
    own = [tmp_path / "cache" / folder / "mine" for folder in ("embeddings/glove", "scratch/notes")]
    for file in own:
        file.parent.mkdir(parents=True)
        file.write_text("mine")
    workspace = Workspace(tmp_path)
    workspace.open()
    with (artefact := workspace.artefact("models", 1)).writing() as folder:
        (folder / "vectors").write_bytes(bytes(1000))
    workspace.close()
    assert workspace.prune(days=1) == 0
    assert workspace.prune() > 1000
    assert not artefact.path.exists()
    assert all(file.exists() for file in own)


def test_latest_moves_on_in_a_copy_that_has_turned_it_into_a_folder(tmp_path):
    for name in ("old", "new"):
        (tmp_path / "out" / "runs" / name).mkdir(parents=True)
        (tmp_path / "out" / "runs" / name / "result").write_text(name)
    assert Workspace(tmp_path / "out").point_latest(tmp_path / "out" / "runs" / "old")
    copy = shutil.copytree(tmp_path / "out", tmp_path / "copy")
    assert Workspace(copy).point_latest(copy / "runs" / "new")
    assert (copy / "latest" / "result").read_text() == "new"
    assert sorted(file.read_text() for file in copy.glob("runs/*/result")) == ["new", "old", "old"]
