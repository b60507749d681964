// The numbers that tell actors of one name apart. Each keeps its own, whoever comes or falls later.

export class ActorNumbers {
  /** For each group, by actor. 0 is for one that was alone at first. @type {Map<string, Map<string, number>>} */
  #groups = new Map();

  /**
   * @param {string} group What the actors have in common.
   * @param {string[]} members Those that are in view now. @param {string} id
   */
  numberOf(group, members, id) {
    const numbers = this.#groups.get(group) ?? new Map();
    this.#groups.set(group, numbers);
    for (const member of members.filter((one) => !numbers.has(one)))
      numbers.set(member, numbers.size || members.length > 1 ? numbers.size + 1 : 0);
    return numbers.get(id) ?? 0;
  }
}
