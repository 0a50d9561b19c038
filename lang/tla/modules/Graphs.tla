---- MODULE Graphs ----
\* A graph is a record with a set `node` and a set `edge` of pairs.
EXTENDS Naturals, Sequences, FiniteSets, SequencesExt, Relation

EmptyGraph == [node |-> {}, edge |-> {}]
Graphs(nodes) == {[node |-> nodes, edge |-> edges] : edges \in SUBSET (nodes \X nodes)}
IsDirectedGraph(G) == DOMAIN G = {"node", "edge"} /\ G.edge \subseteq G.node \X G.node
Transpose(G) == [node |-> G.node, edge |-> {<<to, from>> : <<from, to>> \in G.edge}]
IsUndirectedGraph(G) == IsDirectedGraph(G) /\ Transpose(G) = G
DirectedSubgraph(G) == UNION {[node : {kept}, edge : SUBSET (G.edge \cap (kept \X kept))] : kept \in SUBSET G.node}
UndirectedSubgraph(G) == {part \in DirectedSubgraph(G) : Transpose(part) = part}
GraphUnion(G, H) == [node |-> G.node \cup H.node, edge |-> G.edge \cup H.edge]
IsBipartiteWithPartitions(G, A, B) == A \cap B = {} /\ G.node \subseteq A \cup B /\ G.edge \subseteq (A \X B) \cup (B \X A)

AllSuccessors(G, nodes) == {to \in G.node : \E from \in nodes : <<from, to>> \in G.edge}
AllPredecessors(G, nodes) == {from \in G.node : \E to \in nodes : <<from, to>> \in G.edge}
Successors(G, n) == AllSuccessors(G, {n})
Predecessors(G, n) == AllPredecessors(G, {n})
OutDegree(G, n) == Cardinality(Successors(G, n))
InDegree(G, n) == Cardinality(Predecessors(G, n))
Leaves(G) == G.node \ AllPredecessors(G, G.node)
Roots(G) == G.node \ AllSuccessors(G, G.node)
Descendants(G, n) == fold(LAMBDA seen, round : seen \cup AllSuccessors(G, seen), Successors(G, n), G.node)
Ancestors(G, n) == Descendants(Transpose(G), n)

Path(G) == {p \in Seq(G.node) : Len(p) > 0 /\ \A i \in 2..Len(p) : <<p[i - 1], p[i]>> \in G.edge}
SimplePath(G) ==
    LET longer(paths) == UNION {{Append(p, n) : n \in Successors(G, Last(p)) \ Range(p)} : p \in paths}
    IN fold(LAMBDA paths, round : paths \cup longer(paths), {<<n>> : n \in G.node}, G.node)
AreConnectedIn(from, to, G) == from \in G.node /\ (from = to \/ to \in Descendants(G, from))
ConnectionsIn(G) == ReflexiveTransitiveClosure([pair \in G.node \X G.node |-> pair \in G.edge], G.node)
IsStronglyConnected(G) == \A n \in G.node : G.node \subseteq {n} \cup Descendants(G, n)
HasCycle(G) == \E n \in G.node : n \in Descendants(G, n)
IsDag(G) == IsDirectedGraph(G) /\ ~HasCycle(G)
IsTreeWithRoot(G, root) ==
    /\ IsDirectedGraph(G)
    /\ \A n \in G.node : OutDegree(G, n) = IF n = root THEN 0 ELSE 1
    /\ G.node = {root} \cup Ancestors(G, root)
====
