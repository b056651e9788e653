from citegraph.cli.entity import print_entity
from citegraph.query.entity import explain_entity
from citegraph.query.lookup import find_entity
from tests.resolve.notes import note, numbered


def test_an_entity_is_explained_by_its_merges(clinic, capsys):
    notes = note("Ida Pemberton", mrn="9", tags={"ward": "[red]"}), note("I. Pemberton"), note("Ida Pembreton")
    clinic.build(*numbered(*notes))
    with clinic.graph.reader.cursor() as db:
        account = explain_entity(db, find_entity(db, "has_mrn=9"))

    assert (account.names, account.identifiers) == (["I. Pemberton", "Ida Pemberton"], ["has_mrn=9"])
    assert [mention.id for mention in account.mentions] == ["a", "b"]
    assert [(merge.mention.id, merge.joined.id, merge.rule) for merge in account.merges] == [("b", "a", "short_form")]
    assert [(each.entity.name, each.kind) for each in account.look_alikes] == [("Ida Pembreton", "spelling")]

    print_entity(account)
    printed = capsys.readouterr().out
    assert 'is short for "ida pemberton"' in printed and "ward=[red] (1 of 2)" in printed
