def vtt(*texts):
    return "WEBVTT\n\n" + "".join(f"00:{n:02}.000 --> 00:{n:02}.900\n{text}\n\n" for n, text in enumerate(texts))


def srt(*texts):
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{text}\n\n" for n, text in enumerate(texts, 1))


def test_a_speakers_cues_join_into_a_turn_with_their_times(read):
    result = read("a.vtt", vtt("<v Lind, Tove>I am allergic</v>", "<v Lind, Tove>to <i>eggs</i> &amp; soy.", "Hm."))
    assert result.said == [("Lind, Tove", "I am allergic to eggs & soy."), (None, "Hm.")]
    assert [(one.start, one.label) for one in result.episodes[0].sections] == [(0, "00:00:00"), (14, "00:00:01")]
    assert result.episodes[1].place == "00:00:02"


def test_two_voices_in_one_cue(read):
    assert read("a.vtt", vtt("<v Bo>Ready?</v>\n<v.loud Tove>Yes.")).said == [("Bo", "Ready?"), ("Tove", "Yes.")]


def test_names_before_a_colon_are_speakers(read):
    result = read("a.srt", srt("Bo Ray: I moved", "to Lund.", "[SPEAKER_01]: When?\nBo Ray: In May.", "- Really?"))
    assert result.said == [
        ("Bo Ray", "I moved to Lund."),
        ("SPEAKER_01", "When?"),
        ("Bo Ray", "In May."),
        (None, "- Really?"),
    ]


def test_a_colon_in_a_talk_names_no_speaker(read):
    assert read("a.srt", srt("Welcome.", "Warning: it is hot.")).said == [(None, "Welcome. Warning: it is hot.")]


def test_one_recordings_speaker_1_is_not_anothers(read):
    [first], [second] = (read("a.vtt", vtt(f"<v Speaker 1>{text}")).episodes for text in ("Hi.", "Bye."))
    assert first.speaker_id != second.speaker_id
    assert first.thread != second.thread


def test_short_time_codes_are_read_and_broken_ones_reported(read):
    result = read("a.vtt", "WEBVTT\n\n0:1:3.27 --> 0:1:4.0\n<v Bo>Hi.\n\nsoon --> later\n<v Bo>Lost.\n")
    assert [(one.place, one.content) for one in result.episodes] == [("00:01:03", "Hi.")]
    assert "1 of 2 cues" in result.problems[0].cause


def test_a_monologue_is_cut_between_sentences(read):
    episodes = read("a.srt", srt(*["word " * 30, "word " * 30 + "end."] * 20)).episodes
    assert len(episodes) > 2
    assert all(one.content.endswith("end.") for one in episodes)


def test_any_name_that_a_caller_has_is_a_speaker(read):
    said = [("Bo Ray", "Who is there?"), ("uma reed", "Me"), ("+1 555 010 0123", "Hello."), ("Ola iphone", "Hi.")]
    for layout in ("{}: {}", "({})\n{}", "[{}] {}"):
        assert read("a.srt", srt(*(layout.format(*turn) for turn in said))).said == said
    seldom = srt("Bo Ray: It is", "like this: all", "is well.", "uma reed: Good", "to hear.", "15550100123: Yes.")
    assert [speaker for speaker, _ in read("a.srt", seldom).said] == ["Bo Ray", "uma reed", "15550100123"]
    assert read("a.srt", srt("(Applause)", "Welcome.")).said == [(None, "(Applause) Welcome.")]
