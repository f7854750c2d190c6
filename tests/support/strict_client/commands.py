"""The command tree."""

import graphlib

from support.strict_client.facts import Finding, require, require_id, require_identifier, short
from support.strict_client.registries import BUILT_IN, REQUIRED_FIELDS

_ROOT, _LITERAL, _ARGUMENT = range(3)


def check_tree(fields):
    nodes = fields["nodes"]
    require_id(fields["rootIndex"], len(nodes), "the root node")
    require(nodes[fields["rootIndex"]]["flags"]["command_node_type"] == _ROOT, "the root is no root node")
    children = {index: node["children"] for index, node in enumerate(nodes)}
    redirects = {
        index: [node["redirectNode"]]
        for index, node in enumerate(nodes)
        if node["flags"]["has_redirect_node"]
    }
    for links in (children, redirects):
        for targets in links.values():
            for target in targets:
                require_id(target, len(nodes), "the node")
        try:
            graphlib.TopologicalSorter(links).prepare()
        except graphlib.CycleError as error:
            raise Finding(f"the nodes {error.args[1]} form a cycle") from None
    for node in nodes:
        _check_node(node["flags"]["command_node_type"], node["extraNodeData"])


def _check_node(kind, data):
    require_id(kind, 3, "the node type")
    if kind == _LITERAL:
        require(data["name"] and " " not in data["name"], f"nobody can type the literal {data['name']!r}")
    elif kind == _ARGUMENT:
        require(isinstance(data["parser"], str), f"the parser {data['parser']} does not exist")
        require_identifier(data.get("suggestionType") or "")
        if data["parser"] == "brigadier:string":
            require(isinstance(data["properties"], str), "the kind of string does not exist")
        if data["parser"] in ("minecraft:resource", "minecraft:resource_or_tag"):
            registry = short(data["properties"]["registry"])
            require(registry in BUILT_IN or registry in REQUIRED_FIELDS, f"the client has no {registry}")
