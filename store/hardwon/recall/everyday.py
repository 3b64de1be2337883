"""Words that say little about a problem, however few records hold them.

A young store cannot tell that "fix" is commoner than "webhook", so it is told.
"""

from collections.abc import Iterable

from hardwon.text.terms import stems

EVERYDAY = frozenset(
    stems(
        """
        add address allow already also always another answer anything app around ask available back bad
        better big bit break broken bug build call case change check class clean code come comment commit
        continue correct create current data day default delete describe different directory easy edit else
        end enough error even ever every everything example exist expect explain fail far feature file find
        fine finish first fix folder follow full function general get give go good got great happen hard
        help idea implement improve include instead issue keep kind know last later leave let like line list
        little long look lot make many maybe mean message method might module move much must name need never
        new next nice nothing number old one open option part people place plan possible problem program
        project put question quick rather read real really reason remove rename replace result return review
        right run say second see seem send set short show simple since small something sometimes sorry start
        step still stop stuff sure take tell test text thing think three time today try turn two type update
        use user value variable version wait want way well whether without word work write wrong yet
        """.split()  # noqa: SIM905
    )
)


def subjects(terms: Iterable[str]) -> int:
    """How many of these terms could name what a prompt is about."""
    return sum(term not in EVERYDAY and len(term) > 2 for term in terms)
