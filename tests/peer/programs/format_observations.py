"""Prints the text of each {config, observation}, the observation being its wire bytes in hex."""

import json
import sys

from gymcraft import unpack_observation
from gymcraft.gym.observation.observation_pb2 import ProtoMcObservation
from gymcraft.llm import ObservationFormatConfig, ObservationTextFormatter


def text(config, observation):
    formatter = ObservationTextFormatter(ObservationFormatConfig(**config))
    return formatter.format(unpack_observation(ProtoMcObservation.FromString(bytes.fromhex(observation))))


json.dump([text(**case) for case in json.load(sys.stdin)], sys.stdout)
