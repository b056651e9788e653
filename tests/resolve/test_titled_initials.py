from tests.support import episode, triple


def test_a_wife_with_his_initial_is_not_the_patient(clinic):
    names = {"Mrs J. Smith": False, "Mr J. Smith": True}
    chart = {"about": "John Smith"}
    clinic.build(*(episode("n", None, triple(name, "likes", "tea"), namespace=name, **chart) for name in names))
    assert dict(clinic.sql("SELECT namespace, subject = 'John Smith' FROM facts")) == names
