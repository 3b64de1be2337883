import shutil

from tests.support.driving import running
from tests.support.stores import everything, write


async def test_an_empty_project_offers_what_it_found_and_u_undoes_the_import(memory, shop, sample):
    shutil.copytree(sample("iv3*/v1") / ".dsh-memory", shop / ".dsh-memory")
    async with running(memory) as person:
        assert "12 records in .dsh-memory" in person.sees
        await person.press("I")
        assert "12 taken, 1 unreadable" in person.sees and not everything(memory)
        await person.press("y")
        assert len(memory.browse()) == 11
        await person.press("u")
        assert not memory.browse()


async def test_a_project_that_lived_elsewhere_is_picked_from_a_list(memory, sample):
    async with running(memory) as person:
        await person.press("I")
        await person.type(f"{sample('yuyu*/v1')}\n")
        await person.type("mei\n")
        await person.press("y")
    assert [record.tags for record in everything(memory)] == [("coupon",)]


async def test_sharing_stopping_and_the_warning_before_an_erase(memory, shop):
    file = shop / f".hardwon/records/{memory.remember('Prices are list[int] of [/cents]').id}.toml"
    async with running(memory) as person:
        await person.press("S", "y")
        assert file.exists()
        await person.press("D")
        assert "history" in person.sees and "is shared" in person.sees
        await person.press("n", "ctrl+g")
        assert "SHARED" in person.sees and "list[int] of [/cents]" in person.sees
        await person.press("escape", "S", "y")
        assert not file.exists() and len(memory.browse()) == 1


async def test_trusting_needs_a_deliberate_yes(memory, shop):
    write(shop / ".hardwon/records/abcdefghjk.toml", 'kind = "fact"\ntext = "Arrived"')
    memory.exchange.notice()
    async with running(memory) as person:
        await person.press("T", "enter")
        assert memory.get("abcdefghjk").status == "pending"
        await person.press("T", "y")
        assert memory.get("abcdefghjk").live


async def test_exporting(memory, shop):
    memory.remember("Deploy on Tuesdays")
    async with running(memory) as person:
        await person.press("ctrl+x")
        await person.type("notes.md\n")
    assert "Deploy on Tuesdays" in (shop / "notes.md").read_text("utf-8")


async def test_review_names_a_shared_file_that_cannot_be_used(memory):
    record = memory.remember("Prices are integer cents")
    memory.exchange.share(record.id)
    (path,) = (memory.project.worktree / ".hardwon").rglob(f"{record.id}*")
    path.write_bytes(b"\xff\x00 not a record")
    memory.exchange.notice()
    async with running(memory) as person:
        await person.press("3")
        assert "1 shared file cannot be used" in person.sees and path.name in person.sees
