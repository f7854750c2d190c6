"""GymCraft puts agents into Minecraft."""
