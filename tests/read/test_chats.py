import json

from citegraph.core.config import SourceConfig
from citegraph.read import is_lookup, read_file


def turns(*texts):
    return [{"role": ["user", "assistant"][number % 2], "content": text} for number, text in enumerate(texts)]


def test_a_message_list_has_roles_and_keeps_repeated_turns_apart(read):
    result = read("a.json", turns("Yes", "Sure?", "Yes"))
    assert [(one.tags["role"], one.content) for one in result.episodes] == [
        ("user", "Yes"),
        ("assistant", "Sure?"),
        ("user", "Yes"),
    ]
    assert len({one.id for one in result.episodes}) == 3


def test_a_thread_depends_on_the_conversation_and_not_on_the_file(read):
    lines = "\n".join(json.dumps({"messages": turns("Hi", reply)}) for reply in ("Hello", "Hey"))
    first, _, second, _ = read("a.jsonl", lines).episodes
    assert first.thread != second.thread
    assert first.speaker_id != second.speaker_id
    assert read("other/b.json", turns("Hi", "Hello")).episodes[0].id == first.id


def test_each_line_may_be_a_bare_list(read):
    lines = "\n".join(json.dumps(turns("Hi", reply)) for reply in ("Hello", "Hey"))
    assert len({one.thread for one in read("a.jsonl", lines).episodes}) == 2


def test_parts_tool_calls_and_a_bad_message(read):
    parts = [{"type": "text", "text": "My rash."}, {"type": "image_url", "image_url": {"url": "x"}}]
    messages = [
        {"role": "user", "name": "Tove", "content": parts, "timestamp": 1774396800},
        {"role": "assistant", "content": None, "tool_calls": [{}]},
        {"content": "No role."},
        {"role": "assistant", "content": "I see."},
    ]
    result = read("a.json", {"id": "c1", "messages": messages})
    assert result.said == [("Tove", "My rash."), ("Assistant", "I see.")]
    assert (result.episodes[0].thread, result.episodes[0].occurred_at.year) == ("c1", 2026)
    assert [one.place for one in result.problems] == ["record 1, message 3"]
    assert "(2)" in result.skipped[0].cause


def test_a_log_of_messages_is_grouped_by_session(read):
    lines = "\n".join(json.dumps({"role": "user", "content": "Hi", "session_id": name}) for name in "aba")
    episodes = read("a.jsonl", lines).episodes
    assert ([one.thread for one in episodes], len({one.id for one in episodes})) == (["a", "a", "b"], 3)


def test_later_turns_in_another_file_do_not_replace_the_first(read):
    monday, tuesday = (read("a.json", {"id": "c1", "messages": turns(text)}) for text in ("I ski.", "I row."))
    assert monday.episodes[0].id != tuesday.episodes[0].id


def test_a_list_with_no_id_may_grow(write):
    def episodes(origin, *texts):
        return list(read_file(write("a.json", turns(*texts)), SourceConfig(), origin))

    first = episodes("here", "I ski.", "Where?")
    assert episodes("here", "I ski.", "Where?", "In Åre.")[:2] == first
    for other in (episodes("here", "I row.", "Where?"), episodes("elsewhere", "I ski.", "Where?")):
        assert other[0].thread != first[0].thread


def conversation(key, current="d"):
    def node(parent, role, text, time, **more):
        message = {"author": {"role": role}, "create_time": time, "content": {"parts": [text]}, **more}
        return {"parent": parent, "message": message}

    nodes = {
        "root": {"parent": None, "message": None},
        "a": node("root", "user", "I live in Lund.", 1e9),
        "b": node("root", "user", "I live in Malmö.", 1e9 + 1),
        "c": node("b", "assistant", "search()", 1e9 + 2, recipient="web"),
        "d": node("c", "assistant", "Nice.\ue200cite\ue202turn0\ue201", 1e9 + 3),
    }
    return {"id": key, "title": "Home", "mapping": nodes, "current_node": current}


def test_chatgpt_gives_the_branch_that_was_left_on_screen(read):
    result = read("conversations.json", [conversation("x"), {"mapping": 3}, conversation("y", current=None)])
    assert result.said == [("User", "I live in Malmö."), ("Assistant", "Nice.")] * 2
    assert [one.thread for one in result.episodes] == ["x", "x", "y", "y"]
    assert result.episodes[3].place == 'conversation 3 "Home", message 2'
    assert [one.place for one in result.problems] == ["record 2"]
    assert "edited or regenerated (2)" in result.skipped[0].cause


def test_chatgpts_user_is_one_person_when_the_export_says_who(read, write):
    assert is_lookup(write("user.json", {"id": "user-1", "email": "tove@example.org"}))
    episodes = read("conversations.json", [conversation("x"), conversation("y")]).episodes
    assert (
        episodes[0].speaker_id == episodes[2].speaker_id == {"chat_user_id": "user-1", "has_email": "tove@example.org"}
    )


USERS = [
    {"id": "U1", "real_name": "Tove Lind", "profile": {"email": "tove@example.org"}},
    {"id": "U2", "real_name": "Bo Ray", "profile": {}},
]


def slack(ts, text, **more):
    return {"type": "message", "ts": f"177439680{ts}.0001", "text": text, "user": "U1", **more}


def test_a_slack_day(read, write):
    write("users.json", USERS)
    write("channels.json", [{"id": "C9", "name": "ward"}])
    messages = [
        slack(0, "<@U1> has joined", subtype="channel_join"),
        slack(1, "<@U2> see <#C9> &amp; <https://example.org|the rota>", thread_ts="1774396801.0001"),
        slack(2, "&gt; I own a boat\nSince when?", user="U2", thread_ts="1774396801.0001"),
        slack(3, "", user=None, subtype="bot_message", username="rota", attachments=[{"text": "Shift changed"}]),
        slack(4, "Look", attachments=[{"text": "Someone else's words"}]),
    ]
    result = read("ward/2026-03-25.json", messages)
    assert result.said == [
        ("Tove Lind", "Bo Ray see #ward & the rota (https://example.org)"),
        (None, "I own a boat"),
        ("Bo Ray", "Since when?"),
        ("rota", "Shift changed"),
        ("Tove Lind", "Look"),
    ]
    first, _, reply, bot, last = result.episodes
    assert (first.id, first.speaker_id["has_email"]) == ("C9/1774396801.0001", "tove@example.org")
    assert first.thread == reply.thread != last.thread
    assert (first.tags["role"], bot.tags["role"]) == ("user", "bot")


def test_a_lookup_is_known_by_its_content_and_never_through_a_link(read, write, tmp_path):
    assert read("users.json", [{"id": 1, "name": "Bo"}]).said == [(None, "id: 1\nname: Bo")]
    assert len(read("outside/users.json", USERS).skipped) == 1
    write("export/ward/x", "")
    (tmp_path / "export/users.json").symlink_to(tmp_path / "outside/users.json")
    assert read("export/ward/2026-03-25.json", [slack(1, "Hi")]).said == [("U1", "Hi")]


def test_slacks_users_are_found_under_a_suffix_in_capitals(read, write):
    write("users.JSON", [{"id": "U1", "real_name": "Tove Lind"}])
    message = {"type": "message", "user": "U1", "text": "Hej.", "ts": "1700000000.1"}
    assert read("ward/2023-11-14.JSON", [message]).said == [("Tove Lind", "Hej.")]


def test_enterprise_grid_names_its_users_elsewhere_and_quotes_to_the_end(read, write):
    write("org_users.json", [{"id": "W1", "team_id": "T1", "real_name": "Tove Lind"}])
    message = slack(1, "She wrote:\n&gt;&gt;&gt; Dear ward,\nI have gout.", user="W1")
    for folder in ("ward", "teams/north/ward"):
        said = read(f"{folder}/2026-03-25.json", [message]).said
        assert said == [(None, "Dear ward,\nI have gout."), ("Tove Lind", "She wrote:")]
