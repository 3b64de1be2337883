"""Gives the wheel its dependencies, without those that cannot be installed on musl if it is built there."""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging import tags


class Dependencies(BuildHookInterface):
    def initialize(self, version, build_data):
        listed = self.metadata.config["tool"]["hardwon"]
        build_data["dependencies"] += listed["dependencies"]
        if musl := [tag for tag in tags.platform_tags() if tag.startswith("musllinux")]:
            build_data["tag"] = f"py3-none-{musl[0]}"  # So that no other system takes this lesser wheel.
            return
        for feature in listed["features"]:
            marker = " and ".join(f"({condition})" for condition in feature["where"])
            build_data["dependencies"] += [f"{name}; {marker}" for name in feature["dependencies"]]
