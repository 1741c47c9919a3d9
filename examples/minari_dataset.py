"""Records an expert's games as a Minari dataset, and reads them back. Run it with: make example-minari"""

import argparse
import os
from pathlib import Path

import gymnasium
import minari
import numpy as np

import freaks_agents


def record(game: str, expert: str, episodes: int) -> str:
    """Plays the expert in one seat against the heuristic, and returns the new dataset's id."""
    env = gymnasium.make(f"freaks/{game}-v0", opponent="heuristic")
    collector = minari.DataCollector(env, record_infos=True)  # the masks are in the infos
    agent = freaks_agents.make(expert, env, seed=0)
    for seed in range(episodes):
        collector.reset(seed=seed)
        while (action := agent.act(env)) is not None:
            collector.step(action)

    name = f"freaks/{game}/expert"
    version = sum(each.startswith(name) for each in minari.list_local_datasets())  # earlier recordings stay
    description = f"{expert} against the heuristic."
    return collector.create_dataset(f"{name}-v{version}", env, algorithm_name=expert, description=description).id


def read_back(dataset_id: str) -> float:
    """Checks that each stored episode replays from its seed, and returns the mean return."""
    dataset = minari.load_dataset(dataset_id)
    env = dataset.recover_environment()  # its id is known once freaks_agents is imported
    for episode, metadata in zip(dataset, dataset.storage.get_episode_metadata(dataset.episode_indices), strict=True):
        assert episode.infos["action_mask"][np.arange(len(episode)), episode.actions].all()
        observations = [env.reset(seed=int(metadata["seed"]))[0], *(env.step(action)[0] for action in episode.actions)]
        assert np.array_equal(observations, episode.observations)
    print(f"{dataset_id}: {dataset.total_episodes} episodes, {dataset.total_steps:,} steps")
    return float(np.mean([episode.rewards.sum() for episode in dataset]))


def main(game: str, expert: str, episodes: int, out: str) -> float:
    os.environ["MINARI_DATASETS_PATH"] = str(Path(out).expanduser().resolve())
    return read_back(record(game, expert, episodes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="creepy_freaks")
    parser.add_argument("--expert", default="ppo", help="any agent")
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--out", default="results/minari", help="the folder of datasets")
    print(f"mean return: {main(**vars(parser.parse_args())):.3f}")
