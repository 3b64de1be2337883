"""Which branch a state belongs to, when branches are renamed, deleted and made again."""

from hardwon.model.state import Freshness


def test_state_follows_a_branch_through_renames(repo, git, continuity):
    git(repo, "switch", "-c", "wip")
    continuity.update(task="Gift cards")
    git(repo, "branch", "-m", "cards")
    git(repo, "branch", "-m", "shop/cards")
    assert continuity.state().task.title == continuity.history()[0].task.title == "Gift cards"
    assert continuity.freshness(continuity.state()) == Freshness("fresh")
    assert continuity.update(1, next=["Redeem"]).task.title == "Gift cards"
    assert [state.branch for state in continuity.branches()] == ["shop/cards"]


def test_a_new_branch_does_not_get_the_state_of_a_deleted_namesake(repo, git, continuity):
    git(repo, "switch", "-c", "hotfix")
    git(repo, "commit", "--allow-empty", "-m", "Round down")
    continuity.update(task="Rounding")
    git(repo, "switch", "main")
    git(repo, "branch", "-D", "hotfix")
    git(repo, "switch", "-c", "hotfix")
    assert continuity.state().empty and "earlier branch" in continuity.freshness(continuity.state()).message
    assert not continuity.update(0, next=["Find the leak"]).task.title
    assert continuity.restore(1).task.title == "Rounding"


def test_a_branch_that_is_fetched_again_keeps_its_state(repo, git, continuity):
    git(repo, "switch", "-c", "cards")
    continuity.update(task="Gift cards")
    git(repo, "commit", "--allow-empty", "-m", "More")
    git(repo, "update-ref", "refs/remotes/origin/cards", "HEAD")
    git(repo, "switch", "main")
    git(repo, "branch", "-D", "cards")
    git(repo, "switch", "-c", "cards", "origin/cards")
    assert continuity.state().task.title == "Gift cards"
