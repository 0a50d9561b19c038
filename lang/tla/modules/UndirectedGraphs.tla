---- MODULE UndirectedGraphs ----
\* A graph is a record with a set `node` and a set `edge` of sets of one or two nodes.
LOCAL Directed == INSTANCE Graphs
LOCAL Edges(nodes) == {{a, b} : a, b \in nodes}
LOCAL Arrows(G) == [node |-> G.node, edge |-> {<<a, b>> \in G.node \X G.node : {a, b} \in G.edge}]

UndirectedGraphs(nodes) == {[node |-> nodes, edge |-> edges] : edges \in SUBSET Edges(nodes)}
IsUndirectedGraph(G) == DOMAIN G = {"node", "edge"} /\ G.edge \subseteq Edges(G.node)
IsLoopFreeUndirectedGraph(G) == IsUndirectedGraph(G) /\ \A n \in G.node : {n} \notin G.edge
UndirectedSubgraph(G) == UNION {[node : {kept}, edge : SUBSET (G.edge \cap Edges(kept))] : kept \in SUBSET G.node}
Path(G) == Directed!Path(Arrows(G))
SimplePath(G) == Directed!SimplePath(Arrows(G))
ConnectedComponents(G) ==
    LET join(parts, edge) ==
            LET touched == {part \in parts : part \cap edge # {}} IN (parts \ touched) \cup {UNION touched}
    IN fold(join, {{n} : n \in G.node}, G.edge \cap Edges(G.node))
AreConnectedIn(a, b, G) == \E part \in ConnectedComponents(G) : {a, b} \subseteq part
IsStronglyConnected(G) == ConnectedComponents(G) = {G.node}
====
