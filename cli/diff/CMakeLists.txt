target_sources(drawmeter PRIVATE changes.c command.c gate.c match.c run.c)
