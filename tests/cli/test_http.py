"""Files on a web server, read by range requests."""
import os
import socket
import threading

from support import FAILED, las, laz, nginx, written

LOCATIONS = """
location /moved/ { rewrite ^/moved/(.*) /$1 redirect; }
location /loop { return 302 /loop; }
location /whole/ { alias ROOT/; max_ranges 0; }
location /down { return 503; }
location /busy/ { alias ROOT/; if ($connection ~ "^[1-3]$") { return 503; } }
location /signed/ { alias ROOT/; if ($arg_token != sesame) { return 403; } }
location /private/ { alias ROOT/; auth_basic survey; auth_basic_user_file ROOT/users; }
location = /changing.laz { if ($http_range !~ "=0-") { rewrite ^ /b.laz last; } alias ROOT/a.laz; }
"""


class Served(written.ConvertCase):
    def setUp(self):
        super().setUp()
        self.source = laz.File(las.hills(120_000), 10000)
        self.write("a.laz", self.source.content)
        self.server = nginx.Server(self, LOCATIONS)

    def assert_whole(self, url):
        self.assert_same(self.convert(url).records, self.source.records)

    def failure(self, url):
        return self.stippel("info", "--stats", url, status=FAILED).stderr

    def statuses(self):
        return [request.status for request in self.server.take_requests()]

    def test_a_space_in_the_name(self):
        self.assert_whole(self.server.url(self.write("a b.laz", self.source.content)))

    def test_https(self):
        self.execute("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                     "-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                     "key.pem", "-out", "certificate.pem")
        port = nginx.free_port()
        nginx.Server(self, f"""listen 127.0.0.1:{port} ssl; ssl_certificate ROOT/certificate.pem;
                               ssl_certificate_key ROOT/key.pem;
                               location /plain {{ return 302 {self.server.url("a.laz")}; }}""")
        self.assertIn("certificate", self.failure(f"https://127.0.0.1:{port}/a.laz"))
        self.environment["SSL_CERT_FILE"] = "certificate.pem"
        self.assert_whole(f"https://127.0.0.1:{port}/a.laz")
        self.failure(f"https://127.0.0.1:{port}/plain")
        self.assertEqual(self.statuses(), [])

    def test_every_command_reads_ranges(self):
        url = self.server.url("a.laz")
        self.assertEqual(self.info(url, "--stats"), {**self.info("a.laz", "--stats"), "file": url})
        self.assert_same_picture(self.render(url), self.render("a.laz"))
        self.assert_whole(url)
        self.assertEqual(set(self.statuses()), {206})

    def test_a_description_fetches_no_points(self):
        self.assertEqual(self.info(self.server.url("a.laz"))["points"], 120_000)
        self.assertLess(sum(request.size for request in self.server.take_requests()),
                        len(self.source.content) / 5)

    def test_las_and_tiny_files(self):
        for count in 3, 20000:
            records = las.hills(count)
            self.assert_same(self.convert(self.server.url(self.write("b.las", las.file(records)))).records,
                             records)

    def test_redirects(self):
        self.assert_whole(self.server.url("moved/a.laz"))
        self.assertEqual(set(self.statuses()), {302, 206})
        self.assertIn("redirects", self.failure(self.server.url("loop")))

    def test_a_missing_file_is_asked_for_once(self):
        self.assertRegex(self.failure(self.server.url("absent.laz")), r"absent\.laz: .*404")
        self.assertEqual(self.statuses(), [404])

    def test_a_server_without_ranges(self):
        self.assertIn("does not support range requests", self.failure(self.server.url("whole/a.laz")))

    def test_passing_trouble_is_tried_again(self):
        self.assert_whole(self.server.url("busy/a.laz"))
        self.assertEqual(set(self.statuses()), {503, 206})

    def test_lasting_trouble_is_given_up(self):
        self.assertIn("503", self.failure(self.server.url("down.laz")))
        self.assertIn(len(self.statuses()), range(2, 10))

    def test_a_file_that_changes_while_it_is_read(self):
        os.utime(self.folder / self.write("b.laz", self.source.content), (0, 1e9))
        self.assertIn("changed", self.refused(self.server.url("changing.laz")))

    def test_secrets_are_sent_and_never_shown(self):
        self.write("users", b"me:{PLAIN}sesame\n")
        for url in self.server.url("signed/a.laz?token=sesame"), self.server.url("private/a.laz",
                                                                                 "me:sesame@"):
            self.assertNotIn("sesame", self.stippel("info", "--stats", url).stdout + str(self.info(url)))
            self.assertRegex(message := self.failure(url.replace("sesame", "barley")), "access denied")
            self.assertNotIn("barley", message)


class Silent(written.ConvertCase):
    def test_a_request_that_gets_no_answer_times_out_and_is_repeated(self):
        self.environment["no_proxy"] = "127.0.0.1"
        content = las.file(las.hills(10))
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))

        def answer_the_second():
            with listener.accept()[0], listener.accept()[0] as second:
                second.recv(4096)
                second.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(content), content))
        threading.Thread(target=answer_the_second, daemon=True).start()
        self.assertEqual(self.info(f"http://127.0.0.1:{listener.getsockname()[1]}/a.las")["points"], 10)
