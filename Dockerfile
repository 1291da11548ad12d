FROM python:3.13-slim

# numba keeps compiled kernels by CPU model. On another model than the builder's, the first start
# compiles them again, so the folder must be writable.
ENV CAUSALDASH_HOME=/data \
    NUMBA_CACHE_DIR=/home/causaldash/kernels \
    PIP_NO_CACHE_DIR=1 \
    PYTHONUNBUFFERED=1

WORKDIR /source
COPY requirements.txt requirements-dev.txt ./
RUN pip install --requirement requirements.txt --constraint requirements-dev.txt distributed
COPY . .
RUN pip install --no-deps . \
    && useradd --create-home --uid 1000 causaldash \
    && install --directory --owner causaldash --mode 0700 /data

USER causaldash
WORKDIR /home/causaldash
RUN python -c "from causaldash.dashboard.warmup import warm_up; warm_up()"

VOLUME /data
EXPOSE 8050
HEALTHCHECK --start-period=3m \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8050/healthz')"]
CMD ["causaldash", "serve", "--host", "0.0.0.0", "--no-browser"]
