from outrider.testing import Answer
from outrider.testing.contracts import EngineContract
from outrider_engine_books import Books


class TestBooks(EngineContract):
    first_url = "https://openlibrary.org/works/OL1W"

    def engine(self, host):
        return Books()

    def serve(self, seen):
        assert seen.path == "/search.json"
        book = {"key": "/works/OL1W", "title": "River gauges", "author_name": ["Survey Office"]}
        return Answer.json({"docs": [book] if seen.params["q"] == "river gauges" else []})
