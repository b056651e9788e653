import pytest

from citegraph import CitegraphError
from citegraph.core.config import load_config


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[extraction]\nbackend = "opnai"', r"extraction\.backend: .*'local' or 'openai'"),
        ("[sources.ehr]\nretain_day = 3", r"sources\.ehr\.retain_day: unknown key; the valid keys are .*retain_days"),
        ("[sources.ehr]\nretain_days = true", r"sources\.ehr\.retain_days"),
        ("[sources.ehr]\nretain_days = 0", "greater than or equal to 1"),
        ("[extracton]", "extracton: unknown key; the valid keys are .*extraction"),
        ('[policies.p]\npredicate = "alergic_to"\nrequire = "any"', "Did you mean 'allergic_to'"),
        ('[schedule]\ntimezone = "Mars"', r"schedule\.timezone"),
        ('[schedule]\ncron = "nightly"', r"schedule\.cron"),
        ("predicates = 3", "predicates"),
        ("[search", "not valid TOML.*line 1|not valid TOML.*end of document"),
    ],
)
def test_a_bad_config_names_the_key(tmp_path, text, message):
    (tmp_path / "citegraph.toml").write_text(text)
    with pytest.raises(CitegraphError, match=message):
        load_config(tmp_path)


def test_the_ontology_is_extended_key_by_key(tmp_path):
    text = '[predicates.allergic_to]\r\nphrase = "reacts to"\r\n[predicates.plays_for]\r\nsingle_valued = true\r\n'
    (tmp_path / "citegraph.toml").write_text(text, "utf-8-sig")
    predicates = load_config(tmp_path).predicates
    assert (predicates["allergic_to"].phrase, predicates["allergic_to"].protected) == ("reacts to", True)
    assert predicates["plays_for"].single_valued
