-- The term semantic network: the edge term → other weighs support × confidence.
CREATE TABLE network_terms (node INTEGER, number INTEGER, term VARCHAR, share DOUBLE, run INTEGER);
CREATE TABLE term_network (term VARCHAR, other VARCHAR, support FLOAT, confidence FLOAT, run INTEGER);
-- CHAMELEON's clusters of that network, and each term's HITS scores within its cluster.
CREATE TABLE term_clusters (cluster INTEGER, term VARCHAR, hub FLOAT, authority FLOAT, run INTEGER);

-- A topic keeps its number for as long as it is the same topic, and no number is used twice.
CREATE TABLE topics (topic INTEGER, label VARCHAR, size INTEGER, run INTEGER);
CREATE TABLE topic_terms (topic INTEGER, term VARCHAR, weight FLOAT, run INTEGER);
CREATE TABLE topic_edges (topic INTEGER, term VARCHAR, other VARCHAR, weight FLOAT, run INTEGER);
-- An image may be in several topics, of which one is its `main` topic.
CREATE TABLE topic_images (topic INTEGER, image VARCHAR, entry INTEGER, score FLOAT, main BOOLEAN, run INTEGER);
