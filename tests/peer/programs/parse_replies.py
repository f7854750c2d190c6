"""Parses {space, replies} and prints, for each reply, its batch or its error."""

import json
import sys

from google.protobuf import json_format

from gymcraft.llm import ActionDslParser, encode_action_batch


def outcome(parser, reply):
    try:
        parsed = parser.parse(reply)
    except ValueError as error:
        return {"error": type(error).__name__, "line": getattr(error, "line_number", None)}
    batch = encode_action_batch(parsed.batch)
    actions = [
        {
            "name": source.command_name,
            "id": action["component_id"],
            "type": action["payload"].DESCRIPTOR.full_name,
            "payload": json_format.MessageToDict(action["payload"]),
        }
        for source, action in zip(parsed.batch.actions, batch["actions"], strict=True)
    ]
    return {"narrative": parsed.narrative, "timeout": batch["timeout_seconds"], "actions": actions}


question = json.load(sys.stdin)
parser = ActionDslParser(question["space"])
json.dump([outcome(parser, reply) for reply in question["replies"]], sys.stdout)
