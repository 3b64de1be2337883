"""Which folders share a memory."""

import json
import os
import shutil
import stat
import subprocess
import sys

import pytest

from hardwon import HardwonError, Memory
from hardwon.project import git as project_git
from hardwon.project.home import locked
from hardwon.project.identity import path_key
from hardwon.project.places import Places
from hardwon.project.recognition import disk_identity, is_repository, repository_id
from tests.support.commands import hardwon, hardwon_json
from tests.support.driving import running

NOTE = {"a note"}


@pytest.fixture
def repository(tmp_path, git):
    def make(name):
        folder = tmp_path / name
        (folder / "src").mkdir(parents=True)
        (folder / "src" / "name.txt").write_text(name)
        git(folder, "init")
        git(folder, "add", ".")
        git(folder, "commit", "-m", name)
        return folder

    return make


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "workspace"


@pytest.fixture
def mount(workspace):
    """Show a folder at the workspace's path as a container may: the same files, with other inodes."""

    def show(folder):
        shutil.rmtree(workspace, ignore_errors=True)
        return shutil.copytree(folder, workspace, symlinks=True)

    return show


@pytest.fixture
def commit(git):
    return lambda folder: git(folder, "commit", "--allow-empty", "-m", os.urandom(4).hex())


def remember(folder, text):
    with Memory.open(folder) as memory:
        return memory.remember(text)


def texts(folder):
    with Memory.open(folder) as memory:
        return {record.text for record in memory.get_many(memory.browse())}


def refuse(monkeypatch):
    """Git treats every repository as another user's."""
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")


def relatives(folder, home):
    places = Places(home)
    return [relative.relation for relative in places.relatives(places.project_at(folder))]


def as_written_by_0_1_0(folder, home, root_commit):
    file = home / "places" / f"{path_key(folder)}.json"
    (place,) = json.loads(file.read_bytes())
    old = {"root": str(folder), "project": place["project"], "root_commit": root_commit}
    file.write_text(json.dumps(old | {"identity": disk_identity(folder)}))


def test_subfolders_and_worktrees_share_a_memory(repository, git, tmp_path):
    main = repository("main")
    git(main, "pack-refs", "--all")
    assert remember(main, "from main").origin.commit == git(main, "rev-parse", "HEAD")
    git(main, "worktree", "add", "-b", "side", tmp_path / "side tree")
    remember(tmp_path / "side tree" / "src", "from the worktree")
    git(main, "worktree", "remove", tmp_path / "side tree")
    assert texts(main / "src") == {"from main", "from the worktree"}


def test_namesakes_never_see_each_other(repository):
    note = remember(repository("one/backend"), "mine")
    with Memory.open(repository("two/backend")) as other:
        assert other.browse() == []
        with pytest.raises(HardwonError):
            other.forget(note.id)


def test_memory_follows_a_move_and_the_old_path_starts_empty(repository, tmp_path):
    old = repository("old")
    remember(old, "travels")
    shutil.copytree(old, tmp_path / "new")
    shutil.rmtree(old)
    assert texts(tmp_path / "new") == {"travels"}
    assert texts(repository("old")) == set()


def test_a_plain_folder_keeps_its_memory_through_a_rename_and_git_init(shop, git, tmp_path):
    remember(shop, "stays")
    renamed = shop.rename(tmp_path / "renamed")
    (renamed / "deep").mkdir()
    assert texts(renamed / "deep") == {"stays"}
    git(renamed, "init")
    assert texts(renamed) == {"stays"}


@pytest.mark.parametrize("how", ["clone", "pull"])
def test_a_repository_fetched_into_an_emptied_folder_is_another_project(repository, git, tmp_path, how):
    other, folder = repository("other"), tmp_path / "desk"
    folder.mkdir()
    (folder / "go.mod").write_text("module desk")
    remember(folder, "private")
    (folder / "go.mod").unlink()
    if how == "clone":
        git(folder, "clone", other, ".")
    else:
        git(folder, "init")
        git(folder, "pull", other)
    assert texts(folder) == set()


def test_a_plain_folder_keeps_its_memory_once_it_is_committed_and_has_a_remote(shop, git):
    remember(shop, "stays")
    (shop / "new.py").write_text("pass")
    git(shop, "init")
    git(shop, "remote", "add", "origin", "https://example.test/shop.git")
    git(shop, "commit", "--allow-empty", "-m", "Begin")
    assert texts(shop) == {"stays"}


def test_a_new_folder_does_not_inherit_from_a_deleted_one(tmp_path):
    (tmp_path / "gone").mkdir()
    remember(tmp_path / "gone", "private")
    (tmp_path / "gone").rmdir()
    (tmp_path / "new").mkdir()
    assert texts(tmp_path / "new") == set()


def test_a_clone_stays_apart_until_linked(repository, git, tmp_path):
    original, clone = repository("original"), tmp_path / "clone"
    remember(original, "theirs")
    git(tmp_path, "clone", original, clone)
    remember(clone, "ours")
    assert texts(clone) == {"ours"}
    with Memory.open(clone) as memory:
        memory.search("asked in the clone")
        assert memory.projects.link("original") == 1
    assert texts(clone) == texts(original) == {"theirs", "ours"}
    with Memory.open(clone) as memory:
        assert [entry.text for entry in memory.audit("search")] == ["asked in the clone"]


def test_a_folder_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(HardwonError, match="not a folder"):
        Memory.open(tmp_path / "missing")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_the_home_is_private_and_the_project_untouched(shop, home):
    with Memory.open(shop) as memory:
        memory.remember("note")
        memory.settings.set("max_records", 2)
    assert [path for path in (home, *home.rglob("*")) if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert [path.name for path in shop.iterdir()] == ["pyproject.toml"]


@pytest.mark.parametrize("refused", [False, True])
def test_containers_mount_one_repository_after_another(repository, mount, commit, home, monkeypatch, refused):
    clients = [repository(name) for name in ("acme", "globex")]
    for client in clients:
        remember(mount(client), f"about {client.name}")
        commit(client)
    if refused:
        refuse(monkeypatch)
    for client in clients * 2:
        assert texts(mount(client)) == {f"about {client.name}"}
    assert relatives(mount(clients[0]), home) == ["was at this path too"]


@pytest.mark.parametrize("remotes", ["their own", "the template's", "none"])
def test_projects_made_from_one_template_stay_apart(repository, mount, commit, git, tmp_path, remotes):
    template = repository("template")
    for name in "ab":
        git(tmp_path, "clone", template, name)
        commit(tmp_path / name)
        if remotes == "their own":
            git(tmp_path / name, "remote", "set-url", "origin", f"git@example.test:{name}.git")
        elif remotes == "none":
            git(tmp_path / name, "remote", "remove", "origin")
    remember(mount(tmp_path / "a"), "a note")
    assert texts(mount(tmp_path / "b")) == set()
    assert texts(mount(tmp_path / "a")) == NOTE


@pytest.mark.parametrize("before", [(), ("--depth", "1")])
@pytest.mark.parametrize("after", [(), ("--depth", "1")])
def test_a_new_clone_at_the_same_path_keeps_the_memory(repository, workspace, commit, git, before, after):
    upstream = repository("upstream")
    commit(upstream)
    git(upstream, "clone", *before, upstream.as_uri(), workspace)
    commit(workspace)  # Never pushed.
    remember(workspace, "a note")
    shutil.rmtree(workspace)
    commit(upstream)
    git(upstream, "clone", *after, upstream.as_uri(), workspace)
    assert texts(workspace) == NOTE


def test_a_rewritten_history_keeps_the_memory(repository, git, mount, workspace, tmp_path):
    remember(repository("workspace"), "a note")
    git(workspace, "commit", "--amend", "-m", "another root")
    git(workspace, "reflog", "expire", "--expire=now", "--all")
    git(workspace, "gc", "--prune=now")
    git(workspace, "remote", "add", "origin", "https://example.test/shop")
    assert texts(workspace) == NOTE
    assert texts(mount(workspace.rename(tmp_path / "kept"))) == NOTE


@pytest.mark.parametrize("how", ["emptied", "overwritten", "repointed"])
def test_another_repository_in_the_very_same_folder_starts_empty(repository, workspace, git, how):
    first, second = repository("first"), repository("second")
    git(first, "clone", first, workspace)
    remember(workspace, "a note")
    if how == "emptied":
        for name in (".git", "src"):
            shutil.rmtree(workspace / name)
        git(workspace, "clone", second, ".")
    elif how == "overwritten":
        for name in ("objects", "logs", "refs"):
            shutil.rmtree(workspace / ".git" / name)
        (workspace / ".git" / "packed-refs").unlink()
        shutil.copytree(second, workspace, dirs_exist_ok=True)
    else:
        git(workspace, "remote", "set-url", "origin", second)
        git(workspace, "fetch")
        git(workspace, "reset", "--hard", "origin/main")
    assert texts(workspace) == set()


def test_a_repository_without_commits(workspace, git, commit, mount, tmp_path):
    git(tmp_path, "init", workspace)
    remember(workspace, "lost with its repository")
    shutil.rmtree(workspace)
    git(tmp_path, "init", workspace)
    remember(workspace, "a note")
    git(workspace, "config", "user.name", "Mei")
    assert texts(workspace) == NOTE
    commit(workspace)
    assert texts(workspace) == NOTE
    assert texts(mount(workspace.rename(tmp_path / "kept"))) == NOTE


def test_folders_outside_git_at_one_path(mount, workspace, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "package.json").write_text(f'{{"name": "{name}"}}')
    remember(mount(tmp_path / "a"), "a note")
    (workspace / "index.js").touch()
    assert texts(workspace) == NOTE
    assert texts(mount(tmp_path / "b")) == set()
    assert texts(mount(tmp_path / "a")) == NOTE


@pytest.mark.parametrize("made", ["clone", "clone of it", "earlier copy"])
def test_a_sibling_does_not_take_the_memory_of_an_unmounted_project(repository, git, home, tmp_path, made):
    a, b = tmp_path / "a", tmp_path / "b"
    git(tmp_path, "clone", repository("upstream"), a)
    if made == "earlier copy":
        shutil.copytree(a, b)
    remember(a, "a note")
    if made != "earlier copy":
        git(tmp_path, "clone", a if made == "clone of it" else tmp_path / "upstream", b)
    a.rename(tmp_path / "unmounted")
    assert texts(b) == set()
    assert relatives(b, home) == ["is a clone, fork or copy of this project that has gone"]
    assert texts((tmp_path / "unmounted").rename(a)) == NOTE


def test_a_copy_that_was_taken_for_a_move_gives_the_memory_back(repository, tmp_path):
    original = repository("original")
    remember(original, "a note")
    copy = shutil.copytree(original, tmp_path / "copy")
    original.rename(tmp_path / "unmounted")
    assert texts(copy) == NOTE
    assert texts((tmp_path / "unmounted").rename(original)) == NOTE
    assert texts(copy) == set()


def test_two_clones_that_swap_paths_keep_their_own(repository, git, tmp_path):
    upstream, a, b = repository("upstream"), tmp_path / "a", tmp_path / "b"
    for clone in (a, b):
        git(tmp_path, "clone", upstream, clone)
        remember(clone, f"from {clone.name}")
    a.rename(tmp_path / "c"), b.rename(a), (tmp_path / "c").rename(b)
    assert (texts(a), texts(b)) == ({"from b"}, {"from a"})


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("other_disk", [True, False])
def test_memory_follows_a_move_that_left_a_link(repository, tmp_path, in_git, other_disk):
    old = repository("code/shop")
    if not in_git:
        shutil.rmtree(old / ".git")
    remember(old, "a note")
    if other_disk:
        shutil.copytree(old.parent, tmp_path / "disk", copy_function=shutil.copy)
        shutil.rmtree(old.parent)
    else:
        old.parent.rename(tmp_path / "disk")
    old.parent.symlink_to(tmp_path / "disk")
    assert texts(old) == texts(tmp_path / "disk" / "shop") == NOTE


@pytest.mark.parametrize("index_version", [2, 4])
def test_a_dotfiles_repository_holds_only_the_folders_that_it_tracks(
    repository, git, monkeypatch, index_version
):
    user = repository("user")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(user))
    git(user, "update-index", "--index-version", index_version)
    for folder in ("web/lib", "scratch", "rc", "src/nested"):
        (user / folder).mkdir(parents=True)
    (user / "web" / "package.json").touch()
    remember(user / "web" / "lib", "web")
    remember(user / "src", "dotfiles")
    assert (texts(user / "web"), texts(user)) == ({"web"}, {"dotfiles"})
    assert texts(user / "scratch") == texts(user / "rc") == texts(user / "src" / "nested") == set()


def test_a_linked_submodule_counts_as_a_subfolder(repository, git, home, tmp_path):
    ferry = repository("ferry")
    git(ferry, "-c", "protocol.file.allow=always", "submodule", "add", repository("charts"), "libs/charts")
    remember(ferry, "a note")
    assert relatives(ferry / "libs/charts", home) == ["is the repository that encloses this folder"]
    with Memory.open(ferry / "libs/charts") as memory:
        memory.projects.link("ferry")
    moved = ferry.rename(tmp_path / "moved")
    with Memory.open(moved / "libs/charts") as memory:
        assert memory.project.worktree == moved
    assert texts(moved / "libs/charts") == NOTE


@pytest.mark.parametrize("git_dir", ["shop/.bare", "shop.git"])
def test_a_bare_repository_is_named_for_its_project(repository, git, tmp_path, git_dir):
    git(tmp_path, "clone", "--bare", repository("upstream"), git_dir)
    git(tmp_path / git_dir, "worktree", "add", tmp_path / "main", "main")
    with Memory.open(tmp_path / "main") as memory, Memory.open(repository(".emacs.d")) as dotted:
        assert (memory.project.name, memory.project.id[:5], dotted.project.name) == (
            "shop",
            "shop-",
            ".emacs.d",
        )


@pytest.mark.parametrize("moved", [False, True])
def test_linking_an_earlier_project_at_the_same_path(repository, mount, moved):
    first, second, third = map(repository, ("first", "second", "third"))
    remember(mount(third), "unrelated")
    with Memory.open(mount(first)) as memory:
        memory.remember("a note")
        earlier = memory.project.id
    with Memory.open(mount(second)) as memory:
        memory.projects.link(earlier, moved=moved)
    assert texts(mount(second)) == NOTE
    assert texts(mount(first)) == (set() if moved else NOTE)
    assert texts(mount(third)) == {"unrelated"}


@pytest.mark.parametrize(
    "since", ["nothing", "renamed", "copied", "amended", "replaced", "shallow", "emptied"]
)
def test_a_home_of_0_1_0_keeps_its_projects(repository, workspace, mount, git, home, tmp_path, since):
    remember(repository("workspace"), "a note")
    as_written_by_0_1_0(workspace, home, git(workspace, "rev-parse", "HEAD"))
    if since == "amended":
        git(workspace, "commit", "--amend", "-m", "another root")
    elif since == "emptied":
        shutil.rmtree(workspace / ".git")
        git(workspace, "init")
        assert texts(workspace) == set()
        return
    elif since != "nothing":
        kept = workspace.rename(tmp_path / "kept")
        if since == "replaced":
            assert texts(mount(repository("other"))) == set()
        if since == "shallow":
            git(tmp_path, "clone", "--depth", "1", repository("other").as_uri(), workspace)
            assert texts(workspace) == set()
        workspace = mount(kept) if since == "copied" else kept
    assert texts(workspace) == NOTE


def test_a_busy_home_does_not_keep_a_known_project_from_opening(repository, git, home):
    shop = repository("shop")
    known = Places(home).project_at(shop)
    git(shop, "config", "user.name", "Mei")
    with locked(home):
        assert Places(home, wait=0).project_at(shop) == known


@pytest.mark.parametrize("in_git", [True, False])
def test_a_known_project_is_found_without_a_process_or_a_lock(repository, shop, commit, home, in_git):
    folder = repository("known") if in_git else shop
    remember(folder, "a note")
    (folder / "new.txt").touch()
    if in_git:
        commit(folder)
    code = (
        "import sys, pathlib; from hardwon.project.places import Places;"
        "Places(pathlib.Path(sys.argv[1])).project_at('.'); print({'subprocess', 'filelock'} & {*sys.modules})"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code, home], cwd=folder, text=True).strip() == "set()"
    )


@pytest.mark.parametrize(
    "url",
    [
        "https://Example.test/acme/shop.git",
        "https://mei:" + "made@up/word" + "@example.test:8443/acme/shop/",
        "git@example.test:acme/shop.git",
        "ssh://git@example.test:22/acme/shop",
    ],
)
def test_a_remote_is_the_same_by_any_protocol_and_holds_no_password(repository, git, url):
    shop = repository("shop")
    git(shop, "remote", "add", "fork", "https://example.test/mei/shop")
    git(shop, "remote", "add", "origin", url)
    assert project_git.remote(shop / ".git") == "example.test/acme/shop"


@pytest.mark.parametrize("state", ["usual", "refused", "no commit", "outside git"])
def test_a_repository_id_does_not_pass_to_the_next_one_in_its_place(
    repository, workspace, git, monkeypatch, state
):
    def make(name):
        shutil.rmtree(workspace, ignore_errors=True)
        repository(name).rename(workspace)
        if state in ("no commit", "outside git"):
            shutil.rmtree(workspace / ".git")
        if state == "no commit":
            git(workspace, "init")

    make("first")
    with monkeypatch.context() as patch:
        if state == "refused":
            refuse(patch)
        first = repository_id(workspace)
    assert is_repository(workspace, first) and not is_repository(workspace, "")
    make("second")
    assert not is_repository(workspace, first)


def test_the_person_is_told_how_to_link_what_was_kept_apart(repository, mount, workspace):
    with Memory.open(mount(repository("first"))) as memory:
        memory.remember("a note")
        advice = f"hardwon projects link {memory.project.id}"
    mount(repository("second"))
    for command in ("projects", "list", "status", "doctor"):
        done = hardwon(workspace, command)
        assert advice in done.stdout + done.stderr
    assert [row["records"] for row in hardwon_json(workspace, "projects") if row["current"]] == [0]
    assert hardwon(workspace, *advice.split()[1:]).returncode == 0
    assert texts(workspace) == NOTE
    assert "projects link" not in hardwon(workspace, "projects").stdout


async def test_the_app_names_the_project_that_encloses_an_empty_one(repository):
    outer = remember(repository("ferry"), "a note")
    with Memory.open(repository("ferry/charts")) as memory:
        async with running(memory) as person:
            assert "encloses" in person.sees and "ferry-" in person.sees and outer.text not in person.sees


def test_processes_that_meet_a_new_repository_together_agree(repository, mount, workspace):
    remember(mount(repository("first")), "a note")
    mount(repository("second"))
    code = "import hardwon; print(hardwon.Memory.open().project.id)"
    started = [
        subprocess.Popen([sys.executable, "-c", code], cwd=workspace, stdout=subprocess.PIPE)
        for _ in range(4)
    ]
    assert len({process.communicate()[0].strip() for process in started} - {b""}) == 1
    assert texts(workspace) == set()


def test_a_partial_clone_is_not_made_to_fetch(repository, commit, git, tmp_path):
    upstream = repository("upstream")
    git(upstream, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", upstream.as_uri(), "partial")
    first = git(upstream, "rev-parse", "HEAD")
    commit(upstream)
    assert project_git.has_commits(tmp_path / "partial", [first, git(upstream, "rev-parse", "HEAD")]) == {
        first
    }


def test_linking_adds_up_the_use_of_a_record_and_keeps_both_sides_expectations(repository):
    prompt = "the checkout test hangs on the cart lock"
    ours, theirs = repository("ours"), repository("theirs")
    with Memory.open(ours) as memory:
        shared = memory.remember("The checkout test hangs on the cart lock", scope="global")
    own = []
    for folder in (ours, theirs):
        with Memory.open(folder) as memory:
            own.append(memory.remember(f"Invoices of {folder.name} are numbered without gaps").id)
            recall = memory.recall(prompt)
            memory.curation.expectations.add(recall, own[-1])
            assert memory.usage(shared.id).times == 1
    with Memory.open(ours) as memory:
        memory.projects.link("theirs")
    with Memory.open(ours) as memory:
        assert memory.usage(shared.id).times == 2
        assert set(memory.rehearse(prompt).injected) == {shared.id, *own}
