"""Trains a linear policy for `duel` by REINFORCE against `random`, on one core.

python examples/train_duelist.py [EPISODES] [TEST_GAMES]
"""

import sys
import time

import numpy as np

import tiltyard_bots

BATCH_SIZE = 10
LEARNING_RATE = 0.01


class Learner:
    """A softmax policy over the legal actions, with a linear critic as its baseline, trained by RMSProp."""

    def __init__(self, env):
        self.env = env
        self.weights = np.zeros((len(env.action_names), len(env.feature_names) + 1), np.float32)
        self.critic = np.zeros(self.weights.shape[1], np.float32)
        self.mean_square_gradient = np.zeros_like(self.weights)
        self.random = np.random.default_rng(0)

    def play(self, seed):
        """Return the reward, and what was seen and done at each step that had a choice."""
        (observation, _), steps, is_over = self.env.reset(seed=seed), [], False
        while not is_over:
            legal = np.flatnonzero(observation["action_mask"])
            features = np.append(observation["observation"] / 10, np.float32(1))
            scores = self.weights[legal] @ features
            probabilities = np.exp(scores - scores.max())
            probabilities /= probabilities.sum()
            choice = self.random.choice(len(legal), p=probabilities)
            if len(legal) > 1:
                steps.append((features, legal, probabilities, choice))
            observation, reward, terminated, truncated, _ = self.env.step(legal[choice])
            is_over = terminated or truncated
        return reward, steps

    def update(self, episodes):
        gradient = np.zeros_like(self.weights)
        for reward, steps in episodes:
            advantages = [reward - self.critic @ features for features, *_ in steps]
            for advantage, (features, legal, probabilities, choice) in zip(advantages, steps, strict=True):
                gradient[legal] += advantage * np.outer(
                    (np.arange(len(legal)) == choice) - probabilities, features
                )
                self.critic += advantage * features / (features @ features) * 0.05 / len(steps)
        self.mean_square_gradient = 0.9 * self.mean_square_gradient + 0.1 * gradient**2
        self.weights += LEARNING_RATE * gradient / (np.sqrt(self.mean_square_gradient) + 1e-3)

    def win_rate(self, games):
        """The win rate on seeds that training never uses."""
        return np.mean([self.play(10**9 + game)[0] > 0 for game in range(games)])


def main(episodes=1000, test_games=400):
    learner = Learner(tiltyard_bots.gym_env("duel", opponent="random"))
    print(f"before: wins {learner.win_rate(test_games):.1%} of {test_games} games")
    start_time = time.process_time()
    for first in range(0, episodes, BATCH_SIZE):
        learner.update([learner.play(seed) for seed in range(first, first + BATCH_SIZE)])
    print(f"trained on {episodes} games in {time.process_time() - start_time:.0f} s of CPU")
    print(f"after: wins {learner.win_rate(test_games):.1%} of {test_games} games")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
