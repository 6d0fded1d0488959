"""The settings that this library reads."""

from outrider import Setting

CACHE_TTL = Setting(
    "CACHE_TTL", 3600.0, "Seconds that a search reply, or a page that states no lifetime, is fresh."
)
CACHE_MAX_MB = Setting(
    "CACHE_MAX_MB",
    1000.0,
    "Megabytes of pages that the user, and each channel with a token, may keep.",
)
TIER_MEMORY = Setting(
    "TIER_MEMORY", 86400.0, "Seconds to remember that a site needs a costlier way of fetching."
)
OCR_MAX_PAGES = Setting("OCR_MAX_PAGES", 10, "The most scanned pages of one document to read.")
OCR_TIMEOUT = Setting(
    "OCR_TIMEOUT", 45.0, "Seconds of OCR for one document, within the tool's deadline."
)
ENGINES: Setting[tuple[str, ...]] = Setting(
    "ENGINES", (), "Engines to use in place of the default set; no other is asked."
)
ENGINE_TIMEOUT = Setting("ENGINE_TIMEOUT", 8.0, "Seconds to wait for an engine.")
LLM_PROVIDER = Setting("LLM_PROVIDER", "", "openai, anthropic, ollama, gemini or groq.")
LLM_MODEL = Setting("LLM_MODEL", "", "The model; for a local server, by default its first.")
LLM_BASE_URL = Setting(
    "LLM_BASE_URL", "", "The address of an OpenAI-compatible or Anthropic server."
)
LLM_API_KEY = Setting("LLM_API_KEY", "", "The provider's key.", True)
LLM_TIMEOUT = Setting(
    "LLM_TIMEOUT", 90.0, "Seconds to wait for one answer of the model, within the tool's deadline."
)
LLM_MAX_CALLS = Setting("LLM_MAX_CALLS", 4, "The most calls to the model for one request.")
WEBHOOK_SECRET = Setting(
    "WEBHOOK_SECRET", "", "Signs webhooks; by default the one that `outrider secret` prints.", True
)
CRAWL_DELAY_MS = Setting(
    "CRAWL_DELAY_MS", 250, "The pause between requests to one host, in a crawl or a job of `fetch`."
)
WORKER_CONCURRENCY = Setting(
    "WORKER_CONCURRENCY",
    8,
    "Jobs, or parts of a crawl, that one process works on at once. 0 leaves them to others.",
)


def url_setting(engine: str) -> Setting[str]:
    name = f"{engine.upper().replace('-', '_')}_URL"
    return Setting(name, "", f"Replaces the origin of the endpoints of {engine}.")
