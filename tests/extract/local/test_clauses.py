import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ylva keeps a gecko called Pimpernel.", "Ylva has_pet Pimpernel"),
        ("K. Osei has a job at Varn. Tuva Rask resides in Turku.", "K. Osei works_at Varn; Tuva Rask lives_in Turku"),
        ("Joss is employed by Varn and reacts badly to iodine.", "Joss works_at Varn; Joss allergic_to iodine"),
        ("Joss works at Varn. Joss runs Varn's book club.", "Joss works_at Varn"),
        ("Ylva owns a canoe. Ylva sold her canoe.", "Ylva owns canoe; Ylva !owns canoe"),
        ("Ylva moved from Hull to Derby.", "Ylva !lives_in Hull; Ylva lives_in Derby"),
        ("Will lives in Hull. Rose loves opera.", "Will lives_in Hull; Rose likes opera"),
        ("Wren likes opera. Production moved to Hull.", "Wren likes opera"),
        ("Ann and Joss both live in Hull.", "Ann lives_in Hull; Joss lives_in Hull"),
        ("Ann Roe, our treasurer, reports to Bo Ng.", "Ann Roe reports_to Bo Ng; Ann Roe has_role treasurer"),
        ("Varn, which is based in Cork, was bought by Teld.", "Varn headquartered_in Cork; Teld acquired Varn"),
        ("Ann bought a Vespa but returned it.", "Ann bought Vespa; Ann returned Vespa"),
        ("Wren moved from Oban to Rye.", "Wren !lives_in Oban; Wren lives_in Rye"),
        ("Varn is a company based in Cork.", "Varn headquartered_in Cork"),
        ("The CFO of Varn is Ann Roe.", "Ann Roe has_role CFO; Ann Roe works_at Varn"),
        ("Varn fired Ann. Joss is a Teld employee.", "Ann !works_at Varn; Joss works_at Teld"),
        ("Varn Logistics bought Teld. Ylva bought Bitcoin.", "Varn Logistics acquired Teld; Ylva bought Bitcoin"),
        ("Dr Ng prescribed Ann digoxin. Joss prescribed codeine.", "Ann takes digoxin"),
        ("Hope works at Varn. Joss reports to Will.", "Hope works_at Varn; Joss reports_to Will"),
        ("Refactor into modules", ""),
        ("Ann is not, however, allergic to eggs.", ""),
        ("Cats love boxes. The party moved to Friday.", ""),
        ("A cousin of Ann lives in Hull. Ann's husband works at Varn.", ""),
    ],
)
def test_third_person(facts, text, expected):
    assert facts(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I adore my Puma boots.", "Sam likes Puma boots"),
        ("They leaked, so I returned the boots. I'm fed up with Puma.", "Sam returned boots; Sam dislikes Puma"),
        ("ive been working at varn for ages", "Sam works_at varn"),
        ("I quit Varn. I used to live in Hull.", "Sam !works_at Varn; Sam !lives_in Hull"),
        ("I no longer use Trello or Dropbox.", "Sam !uses Trello; Sam !uses Dropbox"),
        ("I don't smoke and I take insulin.", "Sam takes insulin"),
        ("I don't like capers. I don't like opera any more.", "Sam dislikes capers; Sam !likes opera"),
        ("I'm allergic to eggs, not milk.", "Sam allergic_to eggs; Sam !allergic_to milk"),
        ("I'm not allergic to cats, just dogs.", "Sam !allergic_to cats; Sam allergic_to dogs"),
        ("I love opera, Ann!", "Sam likes opera"),
        ("I love opera and Ann loves ballet.", "Sam likes opera; Ann likes ballet"),
        ("My son has asthma and I have eczema.", "Sam diagnosed_with eczema"),
        ("I used to live in Hull but now I'm in Rye.", "Sam !lives_in Hull; Sam lives_in Rye"),
        ("I go hiking. I went sailing. I've been to Peru.", "Sam has_hobby hiking; Sam visited Peru"),
        ("I'm no longer with Tesco.", "Sam !works_at Tesco"),
        ("I finished my screenplay. I finished my book. We made pizza.", "Sam made screenplay; Sam made pizza"),
        ("My hobbies are chess and knitting.", "Sam has_hobby chess; Sam has_hobby knitting"),
        ("I took my kids to the zoo. We got another cat.", "Sam visited zoo; Sam has_pet cat"),
        ("Lars is my husband.", "Sam married_to Lars"),
        ("I lost my job as a welder.", "Sam !has_role welder"),
        ("Don't call me, text me instead.", "Sam !prefers_contact call; Sam prefers_contact text"),
        ("My email is sam@example.org. Write to help@example.org.", "Sam has_email sam@example.org"),
    ],
)
def test_first_person(facts, text, expected):
    assert facts(text, speaker="Sam") == expected


@pytest.mark.parametrize(
    "text",
    [
        "Do I take warfarin?",
        "do i live in hull",
        "I'm allergic to eggs, right?",
        "I wish I lived in Hull.",
        "I want to quit Varn and live in Hull.",
        "I'm probably allergic to eggs.",
        "I live in Hull, I think.",
        "I consent to the biopsy if my wife agrees.",
        "I heard that Ann works at Varn.",
        "It's not true that Ann works at Varn.",
        "Neither Ann nor Bo lives in Hull.",
        "I didn't move to Hull.",
        "I lived in Hull.",
        "I'm allergic to eggs or milk.",
        'Ann said "I live in Hull".',
        "> I am allergic to eggs",
        "My aunt is allergic to eggs and takes insulin.",
        "I have a friend who is allergic to eggs.",
        "I take your word for it. I returned from Rome. I returned your call.",
        "I love it. I like that idea. I love your scarf.",
        "I'm allergic to Mondays. I had a stroke of luck.",
        "I work at night. I joined Maria for lunch. I joined the Varn call.",
        "I'm at Costco. I'm at Varn Hospital. I'm still at Gatwick. I'm not at Intel today.",
        "I didn't take my digoxin today. I stopped Ann's warfarin. I prescribed codeine.",
        "Love the hat! I loved opera as a child.",
        "Ann wrote: I am allergic to eggs.",
        "Call me Sammy. Text me when you land.",
    ],
)
def test_what_states_no_fact(facts, text):
    assert facts(text, speaker="Sam") == ""


def test_a_speaker_may_have_any_name(facts):
    assert facts("Ann lives in Hull.", speaker="...") == "Ann lives_in Hull"


def test_first_person_needs_a_speaker(facts):
    assert facts("I live in Hull.", about="Ann Roe") == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("71F w/ h/o CHF and gout.", "Ann Roe diagnosed_with CHF; Ann Roe diagnosed_with gout"),
        (
            "Pt c/o nausea, denies rash or SOB.",
            "Ann Roe has_symptom nausea; Ann Roe !has_symptom rash; Ann Roe !has_symptom SOB",
        ),
        ("+cough, -fever", "Ann Roe has_symptom cough; Ann Roe !has_symptom fever"),
        ("On ramipril 5 mg daily for HTN.", "Ann Roe takes ramipril; Ann Roe diagnosed_with HTN"),
        ("Digoxin stopped.", "Ann Roe !takes Digoxin"),
        ("Ms. Roe has a latex allergy.", "Ann Roe allergic_to latex"),
        ("No allergies except codeine.", "Ann Roe allergic_to codeine"),
        ("The patient has not yet consented to surgery.", "Ann Roe !consented_to surgery"),
        ("Withdrew consent for the biopsy.", "Ann Roe !consented_to biopsy"),
        ("Not on digoxin, aspirin only.", "Ann Roe !takes digoxin; Ann Roe takes aspirin"),
        ("No gout, asthma stable.", "Ann Roe !diagnosed_with gout; Ann Roe diagnosed_with asthma"),
        ("Medications:\n- Hydrocortisone - rash", "Ann Roe takes Hydrocortisone"),
        ("Her daughter consented to surgery.", ""),
        ("Consent form provided for surgery.", ""),
        ("Unable to consent to surgery.", ""),
        ("Latex allergy: no", ""),
        ("☐ Patient consents to surgery", ""),
        ("Suspected gout. R/o DVT. Consider starting warfarin.", ""),
        ("Discussed risks of bleeding, infection and stroke.", ""),
        ("History of asthma in her sister. Latex allergy in mother.", ""),
        ("Mother has gout. Takes colchicine. She is allergic to latex.", ""),
        ("Her father had a stroke. She takes aspirin.", "Ann Roe takes aspirin"),
        ("Diabetes screening negative. Tested for latex allergy.", ""),
    ],
)
def test_clinical_notes(facts, text, expected):
    assert facts(text, about="Ann Roe") == expected


def test_a_clinicians_shorthand_is_not_about_the_clinician(facts):
    assert facts("Allergic to latex.", speaker="Dr Ng") == ""
