"""The server's contract, its guards and its queue, over plain HTTP."""

import json
import select
import signal
import socket
from pathlib import Path

from serving import CONDITIONAL, STYLEGAN3, ServerTest, answer_of, levels_between, picture, write_npy

# The built-in model takes seconds for a picture with these, which keeps the device busy while requests come.
SLOW = ("--device", "cpu", "--ops", "reference")


class Requests(ServerTest):
    def expect_refusal(self, response, status, cause):
        self.assertEqual(response.status, status, response.content)
        self.assertIn(cause, response.content["error"])

    def test_a_request_gives_the_picture_of_that_jobs_line(self):
        lines = [
            {"seed": 7, "class": 2, "trunc": 0.6, "noise-mode": "random"},
            {"seed": 7, "class": "random", "mix_seed": 3, "mix_styles": "2-4", "variation": 5, "radius": 0.5},
            {"seeds": "9", "class": 1, "size": "20x10", "fit": "pad"},
        ]
        (self.folder / "lines.jsonl").write_text("\n".join(map(json.dumps, lines)))
        self.run_program("--network", CONDITIONAL, "--jobs", "lines.jsonl", "--outdir", "lines")
        server = self.serve("--network", CONDITIONAL)
        for number, line in enumerate(lines):
            drawn = picture(server.ask("api/picture.png", line).content)
            self.assertLessEqual(levels_between(drawn, picture(self.folder / f"lines/job{number:06}.png")), 1)
        (pasted,) = self.paste(server.ask("api/command", lines[-1]).content["command"]).iterdir()
        self.assertLessEqual(levels_between(drawn, picture(pasted)), 1)
        self.assertFalse(self.out.exists())

    def test_only_its_own_page_is_served(self):
        server = self.serve("--network", STYLEGAN3)
        line = {"seed": 1}
        for path in ("/", "/api/model", server.root[:-2] + "x/api/model"):
            self.expect_refusal(server.ask(path), 403, "token")
        self.expect_refusal(server.ask("/api/save-picture", line), 403, "token")
        for host in ("example.test", "127.0.0.1.example.test", f"localhost.example.test:{server.port}", ""):
            self.expect_refusal(server.ask("api/save-picture", line, {"Host": host}), 403, "Host")
        for origin in ("http://example.test", "null", f"http://127.0.0.1:{server.port + 1}"):
            self.expect_refusal(server.ask("api/save-picture", line, {"Origin": origin}), 403, "Origin")
        self.assertFalse(self.out.exists())

        through_a_tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
        self.assertEqual(server.ask("api/picture.jpg", line, through_a_tunnel).status, 200)
        self.assertIn("default-src 'self'", server.ask("").getheader("Content-Security-Policy"))
        sockets = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()]
        listening = [row[1] for row in sockets if row[1].endswith(f":{server.port:04X}") and row[3] == "0A"]
        self.assertEqual(listening, [f"0100007F:{server.port:04X}"])
        self.assertIn("Pass another --port", self.run_program("explore", "--port", server.port, status=1).stderr)

    def test_no_path_of_a_request_is_read_or_written(self):
        self.run_program("--network", STYLEGAN3, "--seed", 1, "--save-latents")
        (self.out / "link-0123456789.npz").symlink_to("seed0001.npz")
        server = self.serve("--network", STYLEGAN3)
        saved = server.ask("api/save-latent", {"seed": 2}).content
        self.assertEqual(server.ask("api/picture.png", {"projected_w": saved["name"]}).status, 200)
        for name in ("seed0001.npz", "out/seed0001.npz", "link-0123456789.npz", saved["path"], f"./{saved['name']}"):
            for key in ("projected_w", "dlatents", "z", "direction", "mix_w"):
                self.expect_refusal(server.ask("api/picture.png", {key: name}), 400, "reads no other")
            self.expect_refusal(server.ask(f"api/saved?name={name.replace(' ', '%20')}"), 400, "reads no other")
        self.expect_refusal(server.ask("api/save-picture", {"output": "../a.png"}), 400, "output")
        self.expect_refusal(server.ask("api/picture.png", {"upscaler": STYLEGAN3}), 400, "upscaler")
        self.expect_refusal(server.ask("../../lines.jsonl"), 404, "nothing")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["out"])

    def test_a_bad_request_gets_its_cause_and_the_server_goes_on(self):
        server = self.serve("--network", STYLEGAN3)
        for body, cause in [
            ("{", "not valid JSON"),
            ("", "not valid JSON"),
            (b'{"seed": "\xff"}', "UTF-8"),
            ('{"z": ' + "[" * 100_000 + "]" * 100_000 + "}", "list of numbers"),
            ({"sede": 1}, "Did you mean"),
            ({"seed": -1}, "seed"),
            ({"seeds": "0-4294967295"}, "a line makes one"),
            ({"size": "9000x9000"}, "at most 2048"),
            ({"z": [1, 2]}, "its shape is"),
            ({"mix_seed": 1, "mix_styles": "99"}, "has no row 99"),
            ({"truncation": 1e300}, "not finite"),
        ]:
            self.expect_refusal(server.ask("api/picture.png", body), 400, cause)
        self.expect_refusal(server.ask("api/picture.png?frame=999", {"seeds": "1,2"}), 400, "from 0 to 239")
        self.expect_refusal(server.ask("api/loop-command?w_frames=x", {"seeds": "1,2"}), 400, "whole number")
        self.expect_refusal(server.ask("api/picture.png?frame=0", {"seeds": "0-9999"}), 400, "at most 500")
        self.expect_refusal(server.ask("api/directions?method=ica", {}), 400, "pca, sefa")
        self.expect_refusal(server.ask("api/projection?name=notes.txt", "text"), 400, "notes.txt: this is not a")
        self.expect_refusal(server.ask("api/picture.png"), 405, "POST")
        self.expect_refusal(server.ask("api/model", method="DELETE"), 405, "GET")
        self.expect_refusal(server.ask("api/picture.png", "", {"Content-Type": "multipart/form-data"}), 415, "form")
        # These bodies never come, so the answer cannot have waited for them.
        for route, length in (("api/picture.png", 2**20 + 1), ("api/projection", 2**26 + 1)):
            self.expect_refusal(server.ask(route, "", {"Content-Length": str(length)}), 413, f"over {length - 1} bytes")
        self.expect_refusal(server.ask("api/favourites", iter([b" " * 40_000])), 413, "over 32768 bytes")
        with socket.create_connection(("127.0.0.1", server.port), timeout=60) as raw:
            raw.sendall(b"\x16\x03 no HTTP\r\n")
            self.assertIn(b"400", raw.recv(100))
        self.assertEqual(server.ask("api/picture.webp", {"seed": 1}, {"Range": "bytes=5-1000000000,9-"}).status, 200)

    def test_files_that_cannot_be_used_are_named_and_kept(self):
        write_npy(self.folder / "other.npy", (3,), [1, 2, 3])
        refused = self.run_program("explore", "--port=0", "--network", STYLEGAN3, "--direction=other.npy", status=1)
        self.assertIn("other.npy: its shape is [3]", refused.stderr)

        server = self.serve("--network", STYLEGAN3)
        self.out.write_text("a file in the folder's place")
        self.expect_refusal(server.ask("api/save-picture", {"seed": 1}), 500, str(self.out))
        self.out.unlink()
        server.ask("api/favourites", {"seed": 1})
        (file,) = self.out.glob("favourites-*.json")
        file.write_text(file.read_text()[:-9])
        damaged = file.read_text()
        self.expect_refusal(server.ask("api/favourites", {"seed": 2}), 500, f"{file.name}: parse error at line")
        self.assertEqual(file.read_text(), damaged)
        photo = server.ask("api/picture.png", {"seed": 1}).content
        self.expect_refusal(server.ask("api/projection", photo), 400, "vgg16")
        self.assertEqual(server.ask("api/projection").content["state"], "failed")


class Queue(ServerTest):
    def outlast_one(self, server, channel, count):
        """Sends requests and waits for one to give way, so that another is known to be queued. Gives the others."""
        sent = [server.begin(f"api/picture.jpg?channel={channel}", {"rotate": angle}) for angle in range(count)]
        answered, _, _ = select.select([connection.sock for connection in sent], [], [], 120)
        stale = next(connection for connection in sent if connection.sock is answered[0])
        self.assertEqual(answer_of(stale).status, 409)
        return [connection for connection in sent if connection is not stale]

    def test_the_newest_request_of_a_channel_wins_and_a_full_queue_refuses(self):
        server = self.serve(*SLOW)
        # These keep the device busy. Of three, one must give way even if the first is drawn at once.
        busy = self.outlast_one(server, "busy", 3)
        (older,) = self.outlast_one(server, "slider", 2)
        newest = server.begin("api/picture.jpg?channel=slider", {"rotate": 9})
        self.assertEqual(answer_of(older).status, 409)

        waiting = [server.begin("api/picture.jpg", {"seed": seed}) for seed in range(1, 56)]
        self.assertIn(200, [answer_of(connection).status for connection in busy])
        self.assertEqual(answer_of(newest).status, 200)
        self.assertEqual(server.stop(), -signal.SIGINT)
        statuses = [answer_of(connection).status for connection in waiting]
        self.assertEqual(set(statuses) - {200}, {429, 503})
        self.assertLessEqual(statuses.count(503), 48)

    def test_thumbnails_share_batches_and_a_bad_one_fails_alone(self):
        server = self.serve("--device", "cpu", "--batch", 4)
        lines = [{"seed": seed, "size": "32x32"} for seed in range(7)]
        lines[5]["truncation"] = 1e300
        server.process.send_signal(signal.SIGSTOP)
        connections = [server.begin("api/picture.png", line) for line in lines]
        server.process.send_signal(signal.SIGCONT)
        answers = [answer_of(connection) for connection in connections]
        self.assertEqual([answer.status for answer in answers], [200] * 5 + [400, 200])
        batches = {int(answer.getheader("X-Batch", 0)): place for place, answer in enumerate(answers)}
        self.assertIn(max(batches), (3, 4))
        place = batches[max(batches)]
        alone = picture(server.ask("api/picture.png", lines[place]).content)
        self.assertLessEqual(levels_between(picture(answers[place].content), alone), 1)

    def test_eight_clients_get_an_answer_to_each_of_their_requests(self):
        done = self.run_program(
            "explore", "--network", CONDITIONAL, "--benchmark", "--benchmark-iterations=50", "--json"
        )
        report = json.loads(done.stdout)
        counts = {key: report["load"][key] for key in ("clients", "requests", "malformed", "abandoned", "unanswered")}
        self.assertEqual(counts, {"clients": 8, "requests": 1000, "malformed": 200, "abandoned": 200, "unanswered": 0})
        self.assertEqual(len(report["load"]["resident_mib"]), 10)
        self.assertLessEqual(report["png"]["median_ms"], report["png"]["p95_ms"])
        self.assertFalse(self.out.exists())
