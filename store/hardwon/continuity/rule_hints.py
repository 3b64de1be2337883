"""A quick look for the words that every rule has. Compiling the real patterns takes longer than a recall."""

from itertools import pairwise

#: An order has one of these. "Never mind" and "always fails" do not.
VERBS = """
    accept access add alias allow alter amend annotate answer apply approve ask assume attach avoid await back
    base block branch build bump bundle bypass cache call cast catch change check cherry-pick clean clear
    clone close combine comment commit compare compile compute concatenate configure confirm connect consult
    convert copy cover create debug declare decode define delete depend deploy disable do document downcast
    downgrade drop duplicate edit email enable encode encrypt ensure erase escape eval evaluate execute
    explain export expose extend fabricate fake fetch fix flush follow force force-push fork format generate
    git give go guess handle hard-code hardcode hash hide hit ignore import include indent initialise
    initialize inject inline insert inspect install introduce invent invoke keep kill label launch leak leave
    let link lint list load lock log make mark mention merge migrate mix mock modify move mutate name nest
    normalise normalize omit open override overwrite parse pass paste patch persist pin place post prefer
    prefix preserve print proceed publish pull purge push put query quote raise read rebase recommend record
    redact refactor reference reformat regenerate register reinstall release rely remove rename reorder
    replace reply report represent request require reset resolve respond restart restore restructure retry
    return reuse revert review revoke rewrite rm rotate round run sanitise sanitize save scan search seed send
    serialize set shadow share ship show sign silence skip sort specify spell split squash stage start stash
    stick stop store subclass submit sudo suggest suppress swallow switch sync tag talk tell test throw touch
    treat trigger trim truncate trust turn type-annotate type-check uninstall unwrap update upgrade upload use
    validate vendor verify wait weaken wipe work wrap write
    """.split()  # noqa: SIM905
_PHRASES = """
    now on|here on|going forward|moving forward|point on|point forward|now forward|here forward|in future|in the future
    |henceforth|rule:|thumb:|as a rule|general rule|standing rule|circumstances|in this repo|in this project
    |in this codebase|must never|must always|以后|今后|往后|从现在|从今|永远|绝不|绝对|严禁|禁止|一律|始终|每次|任何时候
    |任何情况|总是先|请总是|这个项目|本项目|这个仓库|本仓库
    """


def may_hold_rule(prompt: str) -> bool:
    text = prompt.lower()
    if any(phrase.strip() in text for phrase in _PHRASES.split("|")):
        return True
    words = [word.strip(",.!*") for word in text.split()] if "ever" in text or "always" in text else []
    return "ever" in words or any(
        word.endswith(("never", "always")) and (then in VERBS or then.endswith(("ly", "just", "first")))
        for word, then in pairwise(words)
    )
