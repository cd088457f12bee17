# docs/guide/serving.md says how to build and run this.
FROM python:3.11-slim-bookworm

COPY packages.txt /tmp/
RUN apt-get update \
    && xargs apt-get install --yes --no-install-recommends < /tmp/packages.txt \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 explorer

COPY . /opt/source
RUN pip install --no-cache-dir /opt/source

# Numba uses its cache only on the kind of processor that it compiled for, and an image runs on
# others than it is built on. So the build and the server both compile for the baseline one,
# which made a fit on 100,000 rows about a tenth slower.
ENV NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/home/explorer/kernels \
    STREAMLIT_SERVER_HEADLESS=true \
    STREAMLIT_SERVER_ALLOWED_HOSTS="localhost 127.0.0.1 ::1"
USER 10001
WORKDIR /home/explorer
RUN python /opt/source/scripts/compile_kernels.py

EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health')"]
ENTRYPOINT ["tree-explorer", "serve", "--host", "0.0.0.0", "--port", "8501"]
