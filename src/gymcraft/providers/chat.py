"""One request to a Chat Completions endpoint, with each failure put as one line of advice."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gymcraft._errors import GymCraftError
from gymcraft.providers.settings import ModelSettings

_CONNECT_SECONDS = 5.0
_SHORTEST_SECRET = 8  # shorter keys are stand-ins such as "local", which also occur in ordinary text
_ADVICE = {
    402: "top up the account",
    404: "check LLM_MODEL, and that LLM_BASE_URL ends as the service documents, often in /v1",
    429: "wait, or raise the account's limit",
}


class ProviderError(GymCraftError):
    """The model's service failed, which is not the agent's fault."""


class Usage(NamedTuple):
    prompt: int
    completion: int


class Reply(NamedTuple):
    text: str
    usage: Usage | None  # None if the service did not say


class ChatModel:
    """A model to talk to. A busy or unreachable service is tried `retries` more times."""

    def __init__(self, settings: ModelSettings, *, timeout: float = 600.0, retries: int = 2) -> None:
        import openai  # takes most of a second

        self.settings = settings
        self._client = openai.OpenAI(
            base_url=settings.base_url,
            api_key=settings.api_key or "none",  # the library insists on one; local servers do not
            timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            max_retries=retries,
        )

    def reply(self, messages: Iterable[Mapping[str, Any]]) -> Reply:
        import openai

        address = self.settings.address
        history: Any = list(messages)
        try:
            return self._read(
                self._client.chat.completions.create(model=self.settings.model, messages=history)
            )
        except openai.APITimeoutError:
            problem = f"{address} did not answer in time; check LLM_BASE_URL and the service's load"
        except openai.APIConnectionError:
            problem = f"cannot reach {address}; check LLM_BASE_URL and that the service is running"
        except openai.APIStatusError as error:
            problem = self._refusal(error.status_code, error.body)
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
            # The library passes on whatever came with status 200, be it a web page.
            problem = f"{address} did not answer with a chat completion; check LLM_BASE_URL"
        raise ProviderError(problem)

    def close(self) -> None:
        self._client.close()

    def _read(self, completion: Any) -> Reply:
        if error := getattr(completion, "error", None):
            raise ProviderError(self._refusal(200, error))
        text = completion.choices[0].message.content or ""
        if not isinstance(text, str):  # some services send a list of parts
            text = "".join(part["text"] for part in text if part["type"] == "text")
        counts = [getattr(completion.usage, name, None) for name in ("prompt_tokens", "completion_tokens")]
        known = [count for count in counts if isinstance(count, int)]
        return Reply(self._without_key(text), Usage(*known) if len(known) == 2 else None)

    def _refusal(self, status: int, body: object) -> str:
        address = self.settings.address
        if status == 401:  # not quoted, since services repeat a part of the key
            return f"{address} refused the API key (HTTP 401); check LLM_API_KEY or --api-key"
        said = body.get("message", body) if isinstance(body, dict) else body
        quote = " ".join(self._without_key(str(said or "no reason given")).split())[:200]
        usual = "check the model's name and limits" if 400 <= status < 500 else "try again later"
        return f"{address} failed (HTTP {status}: {quote}); {_ADVICE.get(status, usual)}"

    def _without_key(self, text: str) -> str:
        key = self.settings.api_key
        return text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text
