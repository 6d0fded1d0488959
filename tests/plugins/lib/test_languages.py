import pytest

from outrider_lib_core.evidence import language_of


@pytest.mark.parametrize(
    "text",
    [
        "python del statement",
        "MIT license",
        "DES vs AES",
        "perl die",
        "git diff -w -o",
        "du -sh example.com",
        "El Paso weather",
        "hotels Los Angeles Las Vegas",
        "Gödel",
        "café résumé",
        "naïve bayes",
        "van Gogh",
        "λ calculus",
        "numpy π",
        "What does спасибо mean?",
        "pg_est_la os.der.die `del x; del y` der(die)",
        "y = x + y; del y" * 3 + " print result value total sum count" * 20,
    ],
)
def test_names_and_code_are_no_other_language(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("In welchem Jahr starb Tesla?", "de"),
        ("Was ist work_mem?", "de"),
        ("Wie setze ich `max_connections to the default`?", "de"),
        ("¿Cuántas naciones controlan esta región?", "es"),
        ("como instalar python en windows con pip", "es"),
        ("Comment créer un index ?", "fr"),
        ("Hoe maak ik een index?", "nl"),
        ("autovacuum_vacuum_scale_factor的默认值", "zh"),
        ("Что такое autovacuum_vacuum_insert_scale_factor_for_tables?", "ru"),
        ("Τι είναι το ευρετήριο;", "el"),
        ("Mikä on pääkaupunki tänään?", "und"),
    ],
)
def test_short_questions(text, language):
    assert language_of(text) == language
