"""How each vendor's server differs, from its docs and its users' reports. Each wraps a handler of `ModelServer`."""

from tests.model_server import Response, completion, error


def gemini_error(message):
    return Response([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}], 400)


def gemini(model):
    def handler(request):
        if "store" in request.body:
            return gemini_error('Invalid JSON payload received. Unknown name "store": Cannot find field.')
        if "'type': [" in str(request.body["response_format"]):
            return gemini_error('Unknown name "type": Proto field is not repeating, cannot start list.')
        return completion(model(request), usage={"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 900})

    return handler


def mistral(model):
    def handler(request):
        known = ("model", "messages", "response_format", "temperature", "max_tokens", "random_seed")
        detail = [
            {"type": "extra_forbidden", "loc": ["body", name], "msg": "Extra inputs are not permitted", "input": value}
            for name, value in request.body.items()
            if name not in known
        ]
        refusal = {"object": "error", "message": {"detail": detail}, "type": "invalid_request_error", "param": None}
        return Response(refusal, 422) if detail else model(request)

    return handler


def only_json_object(model):
    def handler(request):
        if request.body["response_format"] != {"type": "json_object"}:
            return error(400, "This response_format type is unavailable now")
        return model(request) if "JSON" in request.system else error(400, "Prompt must contain the word 'json'")

    return handler


def no_response_format(model):
    refusal = error(400, "Unrecognized request argument supplied: response_format")
    return lambda request: refusal if "response_format" in request.body else model(request)


def openrouter_flag(text):
    message = 'test requires moderation on OpenAI. Your input was flagged for "violence"'
    metadata = {"reasons": ["violence"], "flagged_input": text[:100], "provider_name": "OpenAI", "model_slug": "test"}
    return Response({"error": {"code": 403, "message": message, "metadata": metadata}}, 403)


def openrouter_late_error(code, message="Provider returned error"):
    return Response({"error": {"code": code, "message": message}}, 200, {"retry-after-ms": "1"})
