"""A quick look for the words that every rule has. Compiling the real patterns takes longer than a recall."""

from itertools import pairwise

#: An order has one of these. "Never mind" and "always fails" do not.
VERBS = """
    add alter amend annotate answer apply ask assume avoid back base branch build bump bypass cache call catch change
    check cherry-pick clean close comment commit compare compile compute confirm convert copy create declare
    define delete depend deploy disable do document downgrade drop edit enable ensure escape explain export expose
    fetch fix follow force force-push format generate give go handle hard-code hardcode ignore import include indent
    inline install introduce invoke keep label leave let link lint list load lock log make mark mention merge migrate
    mock modify move mutate name open overwrite pass patch pin place prefer prefix print publish pull push put query
    quote raise read rebase refactor regenerate reformat release rely remove rename replace reply report require reset
    respond restart retry return reuse revert review rewrite round run sanitise sanitize save send set share ship show
    sign skip sort specify spell squash start stash stick stop store suppress swallow sync tag talk tell test throw
    touch treat trust update upgrade upload use validate verify wait work wrap write git rm sudo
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
